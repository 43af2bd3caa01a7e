#include "search/cell_prologue.h"
#include "support/finding.h"
#include "support/random_rules.h"

namespace quern::test {
namespace {

TEST(RulePlans, MakeWhatTheRuleMachineDoes) {
  constexpr u32 capacity = 8;
  std::mt19937 random(11);
  int planned = 0, with_changes = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    const std::string text = random_rule(random) + (trial % 4 == 0 ? random_rule(random) + "s\\x00a" : "");
    const RuleSet rules({parse_rule(text)});
    Bytes word(random() % 18, '\0');
    for (char& byte : word) byte = random() % 3 == 0 ? char(random()) : "aRe- \xc3@AZ[`z{"[random() % 14];
    if (rules.longest_result(0, word.size()) > size_t(4) * capacity) continue;

    Words scratch(scratch_words(capacity, false)), plan(plan_gathers + 2 * capacity);
    std::ranges::copy(from_little_endian(word), &scratch[scratch_text + capacity]);
    make_plan(plan.data(), rules.code()->data(), u32(word.size()), &scratch[scratch_text], capacity);
    if (!follow_plan(scratch.data(), capacity, plan.data())) continue;
    ++planned;
    with_changes += int(plan[plan_change_count] != 0);
    Bytes expected = rules.apply(0, word);
    ASSERT_EQ(scratch[scratch_length], expected.size()) << text << " on " << to_hex(word);
    expected.resize(size_t(4) * capacity);
    ASSERT_EQ(to_little_endian({&scratch[scratch_text], &scratch[scratch_text + capacity]}), expected)
        << text << " on " << to_hex(word);
  }
  EXPECT_GT(planned, 10000);
  EXPECT_GT(with_changes, 3000);
}

TEST_P(EveryBackend, AppliesRandomRulesWithAndWithoutAPlan) {
  std::mt19937 random(12);
  std::vector<Words> rules = {parse_rule("$1$2$3$4$5$6$7$8$9$a$b$c$d$e$f$g"), parse_rule("T0T1T2T3T4T5")};
  while (rules.size() < 200)
    if (const Words rule = parse_rule(random_rule(random)); RuleSet({rule}).longest_result(0, 16) <= 27)
      rules.push_back(rule);
  const AttackSpec spec{{{list_of({"", "Rye", "écrasé", "barley-Rye a-e9", "barley-Rye a-e10"})}},
                        std::make_shared<RuleSet>(rules)};
  const auto targets = targets_for("ntlm");
  for (const Bytes& text : candidates_of(spec)) plant(*targets, text);
  expect_as_brute_force(targets, spec, device);
}

}  // namespace
}  // namespace quern::test
