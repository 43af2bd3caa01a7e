// The shortcuts for many targets, salts and rules, against brute force by the references.
#include "support/finding.h"
#include "targets/potfile.h"
#include "targets/problem.h"

namespace quern::test {
namespace {

TEST(ManyTargets, AreNumberedAlikeWithAndWithoutTheParser) {
  for (const char* name : {"md5", "sha224", "crc32"}) {
    const Expression hash(name);
    Targets expected(hash, {});
    std::string text;
    for (int i = 0; i < 46000; ++i) {
      std::string line = to_hex(hash.reference(std::to_string(i % 45000)));
      if (i > 40000 && i % 997 < 2) line[3] = '_';
      if (i > 40000 && i % 991 == 0) line.insert(0, "0x");
      expected.add(line);
      text += line + '\n';
    }
    const Problem problem =
        read_problem({.hash = hash, .files = {write_scratch("list", text + Bytes(2 * hash.digest_bytes(), 'g'))}},
                     [](const std::string&) {});
    EXPECT_EQ(problem.targets->fingerprint(), expected.fingerprint()) << name;
    EXPECT_EQ(problem.targets->size_of(0), expected.size_of(0));
    EXPECT_EQ(problem.targets->spell(40877), expected.spell(40877));
    EXPECT_EQ(problem.skipped_targets, 1);
  }
}

TEST(ManyTargets, AreAllInATableThatSeveralThreadsMake) {
  const auto targets = targets_for("md5");
  Bytes digests;
  for (int i = 0; i < 140'000; ++i) digests += targets->expression().reference(fmt::format("{:06}", i));
  // These agree with one of those in all that the table looks at, whichever two words that is.
  for (size_t word = 0; word < 4; ++word)
    for (char other = 'a'; other < 'f'; ++other) digests += digests.substr(0, 16).replace(4 * word, 1, 1, other);
  targets->add_bare(digests, 0);
  FindJob job(targets, space_of("0?d?{5}"));
  EXPECT_EQ(found_by(job, cpu()).size(), 100'000);
}

TEST(LargePotfiles, SolveWholePartialAndSaltedTargets) {
  for (const std::string salt : {"", "rye:"}) {
    const auto targets = targets_for(salt.empty() ? "md5" : "10");
    std::string text;
    for (int i = 0; i < 3000; ++i) {
      const std::string word = std::to_string(i);
      std::string line = spell_target(targets->expression().reference(word, {salt}), {salt}, targets->expression(), {});
      text.append(line).append(":").append(i % 20 == 10 ? "wrong" : word) += '\n';
      if (i % 100 == 0) line.replace(size_t(i) / 1000 * 5, 2, "__");
      if (i % 10 == 0) targets->add(line);
    }
    const std::vector<FindHit> hits = read_potfile(write_scratch("potfile", text), *targets);
    ASSERT_EQ(hits.size(), 150);
    for (const FindHit& hit : hits) EXPECT_EQ(hit.candidate, std::to_string(10 * hit.target));
  }
}

TEST(ManySaltLengths, ShareKernels) {
  for (const char* hash : {"10", "20", "40", "60", "1720", "3800"}) {
    const auto targets = targets_for(hash);
    for (size_t length = 0; length < 132; ++length) {
      Bytes salt = byte_range('0', 'z') + byte_range('0', 'z');
      plant(*targets, fmt::format("fig-{:02}", length % 100),
            {salt.replace(length / 2, 0, length == 70 ? "é" : "").substr(0, length)});
    }
    FindJob job(targets, space_of("fig-?d?d"));
    const auto eager = std::make_shared<Eager>(cpu());
    EXPECT_EQ(found_by(job, eager).size(), 132) << hash;
    EXPECT_LT(eager->compiled, 10) << hash;
  }
}

// Where the processor has SHA instructions that win, these lengths take them, and the next does not.
TEST(Sha256OnACpu, FindsEveryCandidateOfEachLength) {
  for (const char* hash : {"sha224", "sha256"}) {
    AttackSpec spec{{{list_of({""})}}};
    for (size_t length = 1; length <= 56; ++length)
      spec.patterns.push_back(parse_pattern(Bytes(length / 3, 'x') + "?d" + Bytes(length - length / 3 - 1, 'y'), {}));
    const auto targets = targets_for(hash);
    for (const Bytes& text : candidates_of(spec)) plant(*targets, text);
    expect_as_brute_force(targets, spec, cpu());

    const auto few = targets_for(hash);
    for (const char* text : {"fig-0000000", "fig-0731894", "fig-0999999"}) plant(*few, text);
    FindJob job(few, space_of("fig-0?d?{6}"));
    EXPECT_EQ(found_by(job, cpu()), (Found{{0, "fig-0000000"}, {1, "fig-0731894"}, {2, "fig-0999999"}}));
  }
}

TEST_P(EveryBackend, AppliesRandomRulesToWordsOfOneLength) {
  if (GetParam() == "opencl") GTEST_SKIP() << "PoCL compiles for long, and only the CPU back ends take words together";
  const bool is_slow = GetParam() == "neon" || GetParam() == "interpreter";
  std::mt19937 random(26);
  const auto pick = [&](std::string_view from) { return from[random() % from.size()]; };
  // Each with the kinds of its arguments: a position or a character.
  const auto functions = split(
      "l u c C t r d f { } [ ] q k K E Tn pn Dn 'n zn Zn Ln Rn +n -n .n ,n yn Yn $x ^x @x ex "
      "xnn Onn *nn inx onx 3nx sxx",
      ' ');
  constexpr std::string_view letters = "azAZ@[`{m1";
  std::vector<Words> rules;
  while (rules.size() < (is_slow ? 20 : 400)) {
    std::string rule;
    for (size_t left = 1 + random() % 4; left != 0; --left) {
      const std::string_view function = functions[random() % functions.size()];
      rule += function[0];
      for (const char kind : function.substr(1)) rule += pick(kind == 'n' ? "0123456" : letters);
    }
    rules.push_back(parse_rule(rule));
  }
  std::vector<Bytes> words(is_slow ? 5 : 37, Bytes(5, ' '));
  for (Bytes& word : words) std::ranges::generate(word, [&] { return pick(letters); });
  const AttackSpec spec{{{list_of(words)}}, std::make_shared<RuleSet>(rules)};
  for (const std::string hash : {"ntlm", "sha512"}) {
    if (is_slow && hash != "ntlm") continue;
    const auto targets = targets_for(hash);
    for (const Bytes& text : candidates_of(spec)) plant(*targets, text);
    expect_as_brute_force(targets, spec, device);
  }
}

}  // namespace
}  // namespace quern::test
