#include "support/finding.h"

namespace quern::test {
namespace {

TEST_P(EveryBackend, AppliesTheRulesOfHashcat7AsTheHostDoes) {
  std::vector<Words> rules;
  for (const char* rule : {":", "h", "H S", "B1\\xf0", "v2€", "~s?lé", "~@?s", "~e?d", "se€ @é", "eé 30é", "$€ ^é"})
    rules.push_back(parse_rule(rule));
  const AttackSpec spec{{{list_of({"", "ryé 2-bread"})}}, std::make_shared<RuleSet>(rules)};
  const auto targets = targets_for("md5");
  for (const Bytes& text : candidates_of(spec)) plant(*targets, text);
  expect_as_brute_force(targets, spec, device);
}

TEST_P(EveryBackend, TriesTheEmptyWord) {
  const auto targets = targets_for("ntlm");
  targets->add("31d6cfe0d16ae931b73c59d7e0c089c0");
  expect_as_brute_force(targets, {{{list_of({"", "fig", ""})}}}, device);
  expect_as_brute_force(targets, {{{list_of({""})}}, std::make_shared<RuleSet>(std::vector<Words>{parse_rule("u")})},
                        device);
}

}  // namespace
}  // namespace quern::test
