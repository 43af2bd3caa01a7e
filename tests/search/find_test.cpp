// `find`'s job on devices, against brute force by the references.
#include <cstring>

#include "support/finding.h"

namespace quern::test {
namespace {

using namespace device;
using namespace gpu;
using namespace hash;
using namespace ir;
using namespace keyspace;
using namespace runner;
using namespace search;

TEST_P(EveryBackend, FindsOneTargetByUndoingSteps) {
  const bool is_slow = GetParam() == "neon" || GetParam() == "interpreter";
  for (const Hash& hash : all_hashes()) {
    if (GetParam() == "opencl" && hash.name != "md5" && hash.name != "sha512") continue;
    for (const std::string prefix : {"", "quern-test-"}) {
      if (GetParam() == "opencl" && !prefix.empty()) continue;
      const auto targets = targets_for(std::string(hash.name));
      const Bytes text = prefix + (is_slow ? "00-0012" : "73-1894");
      plant(*targets, text);
      FindJob job(targets, space_of(prefix + (is_slow ? "00-0?d?d?d" : "?d?d-?d?d?d?d")));
      const Found found = found_by(job, std::make_shared<Eager>(device));
      ASSERT_EQ(found.size(), 1) << hash.name;
      EXPECT_EQ(hash.digest_bytes > 4 ? found.begin()->second : text, text);
    }
  }
}

TEST_P(EveryBackend, AppliesRulesAndUtf16AsTheHostDoes) {
  std::vector<Words> rules;
  for (const char* rule : {":", "c$1", "r", "d]", "^\\xc3 ^a", "@e u", "p9 p2", "sa\\xe2 i2\\x82 i3\\xac", "{ K T2 x13",
                           "f q E", "z2 Y2 O12 '5"})
    rules.push_back(parse_rule(rule));
  const AttackSpec spec{
      {{list_of({"fig", "", "a€", "rye bread", "\xf0\x9f\x8c\xbe-\xed\xa0\x80\xc0\x80", Bytes(256, 'e')})}},
      std::make_shared<RuleSet>(rules)};
  const auto targets = targets_for("md5(utf16le(x) + salt + x)");
  for (size_t i = 0; const Bytes& text : candidates_of(spec)) plant(*targets, text, {i++ % 2 == 0 ? "salt" : "SALT"});
  expect_as_brute_force(targets, spec, device);
}

TEST_P(EveryBackend, LetsSmallMasksShareALaunch) {
  std::mt19937 random(26);
  AttackSpec spec;
  for (int i = 0; i < 200; ++i) {
    const std::array parts = {"?d", "x", "?(a|é|bc)", "?(|0|00)", "-"};
    std::string pattern = i % 20 == 0 ? "?h?d?d?d" : "";
    for (size_t k = random() % (i % 20 == 0 ? 2 : 5); k > 0; --k) pattern += parts[random() % parts.size()];
    spec.patterns.push_back(parse_pattern(pattern + (i % 20 == 0 ? "-a-long-ending" : "y"), {}));
  }
  const auto targets = targets_for("md5(x + salt)");
  for (const char* salt : {":a", ":b", ":long"}) targets->add("0" + std::string(31, '_') + salt);
  FindJob job(targets, make_space(spec), true);
  Recorder recorder;
  const Result result = run(job, {device}, recorder, {.throttle = {.slice = 1}});
  Found found;
  for (const Recorder::Hit& hit : recorder.hits) found.emplace(hit.target, hit.candidate);
  EXPECT_TRUE(found == by_brute_force(*targets, spec));
  u64 launches = 0;
  for (const auto& [name, kernel] : result.profiles[0].kernels) launches += name.ends_with("audit") ? 0 : kernel.calls;
  EXPECT_LT(launches, 400);  // each mask alone would take two
}

TEST(Find, LoopsOverALongFixedEnding) {
  for (const char* hash : {"md5", "sha384", "sha3-256"}) {
    for (const size_t length : {2039u, 2040u, 2048u, 2176u}) {
      const auto targets = targets_for(hash);
      const std::string ending = "-?{" + std::to_string(length - 9) + "}end";
      plant(*targets, "ab7314" + Bytes(length - 9, '-') + "end");
      FindJob job(targets, space_of("ab?d?d?d?d" + ending));
      Recorder recorder;
      const Result result = run(job, {std::make_shared<Eager>(cpu())}, recorder);
      EXPECT_EQ(result.ending, Ending::found) << result.error;
      EXPECT_TRUE(result.profiles[0].kernels.contains(fmt::format("{} of {} bytes", hash, length)));
    }
  }
}

TEST(Find, FindsEveryLengthWithEverySaltLength) {
  std::vector<Bytes> words;
  for (size_t length = 0; length <= 256; ++length) words.emplace_back(length, char('a' + length % 26));
  for (const char* hash : {"10", "120", "1710", "1450", "1100"}) {
    const auto targets = targets_for(hash);
    for (const Bytes& word : words)
      plant(*targets, word, {Bytes(std::array<size_t, 7>{0, 1, 28, 40, 55, 129, 256}[word.size() % 7], 'S')});
    FindJob job(targets, make_space({{{list_of(words)}}}));
    EXPECT_EQ(found_by(job, cpu()).size(), 257) << hash;
  }
}

TEST(Find, TakesManySaltsInOneLaunchAndDropsThoseThatAreSolved) {
  const auto targets = targets_for("md5(salt + x)");
  for (int i = 0; i < 3000; ++i) plant(*targets, std::to_string(i % 10), {fmt::format("{:04}", i)});
  plant(*targets, "zzzzz", {"last"});
  // With every salt to the end, this would be 4 * 10^10 hashes.
  FindJob job(targets, make_space({{parse_pattern("?d", {}), parse_pattern("?l?{5}", {})}}));
  Recorder recorder;
  // Long launches, or their number would measure the machine.
  const Result result = run(job, {cpu()}, recorder, {.throttle = {.slice = 1}});
  EXPECT_EQ(result.ending, Ending::found);
  EXPECT_EQ(recorder.hits.size(), 3001);
  ASSERT_EQ(job.passes()->size(), 1);
  EXPECT_EQ(job.passes()->front().salts.size(), 1);
  EXPECT_LT(result.profiles[0].kernels.at("md5(salt + x) of up to 27 bytes").calls, 100);
}

TEST(Find, LosesNothingWhenHitsOverflowTheBuffer) {
  const AttackSpec spec{{parse_pattern("?d?{5}", {}), parse_pattern("?l?l?l?d", {})}};
  const auto targets = targets_for("md5(x + salt)");
  for (const Bytes& text : candidates_of(spec)) plant(*targets, text, {"salt"});
  expect_as_brute_force(targets, spec, cpu(), {.throttle = {.slice = 1}});
}

TEST(Find, GetsThroughAFloodOfHitsWithManySalts) {
  const auto targets = targets_for("md5(x + salt)");
  for (const char* salt : {":a", ":b", ":c"}) targets->add(std::string(32, '_') + salt);
  for (const char* salt : {"w", "x", "y", "z"}) plant(*targets, "12a0", {salt});
  expect_as_brute_force(targets, {{parse_pattern("?d?d?l?h", {})}}, cpu(), {.throttle = {.slice = 1}});
}

TEST(Find, MatchesPartialTargetsOfSeveralMasks) {
  const auto targets = targets_for("sha256");
  for (const char* start : {"abc", "123", "__f00", "0_______1_______2_______3"})
    targets->add(start + std::string(64 - std::strlen(start), '_'));
  targets->add(std::string(60, '_') + "beef");
  plant(*targets, "figs");
  expect_as_brute_force(targets, {{parse_pattern("?l?{4}", {})}}, cpu());
}

TEST(Find, TakesAListLargerThanItsMemoryBudgetInWindows) {
  std::vector<Bytes> words(5000);
  for (size_t i = 0; i < words.size(); ++i) words[i] = fmt::format("w{:04}", i);
  const auto targets = targets_for("md5");
  for (const char* text : {"w00000", "w27183", "w49999"}) plant(*targets, text);
  FindJob job(targets, make_space({{{list_of(words), parse_pattern("?d", {})[0]}}}), true, {}, 64 << 10);
  EXPECT_EQ(found_by(job, cpu()), (Found{{0, "w00000"}, {1, "w27183"}, {2, "w49999"}}));
}

TEST(Faults, NeverEndASearchForTargetsAsExhausted) {
  const std::vector<std::pair<std::string, FaultyDevice::Fault>> faults = {
      {"missed the known answer", [](Outcome& outcome) { outcome.reports.clear(); }},
      {"without having done its work", [](Outcome& outcome) { outcome = {}; }},
      {"a hit that is none", [](Outcome& outcome) {
         if (outcome.reports.empty()) outcome.reports.push_back({0, 0, 0});
       }}};
  for (const auto& [reason, fault] : faults) {
    const auto targets = targets_for("md5");
    plant(*targets, "absent");
    FindJob job(targets, space_of("?l?l"));
    Recorder recorder;
    const Result result = run(job, {std::make_shared<FaultyDevice>(fault, 1)}, recorder);
    EXPECT_TRUE(mentions(result.error, reason));
    EXPECT_EQ(result.status.tested, 0);
  }
}

// Checkpoints and shards rely on these.
TEST(Find, KeepsTheOrdersOfLongMasks) {
  const auto offsets = [](const char* hash, const char* pattern, bool has_first_order) {
    const auto targets = targets_for(hash);
    plant(*targets, "fig");
    FindJob job(targets, space_of(pattern));
    if (has_first_order) job.use_first_order();
    std::string all;
    for (const Position& position : job.order(job.space().mask_at(0).mask).positions)
      all += std::to_string(position.offset);
    return all;
  };
  EXPECT_EQ(offsets("md5", "?a?{8}", true), "01234567");
  EXPECT_EQ(offsets("md5", "?a?{8}", false), "01456723");
  EXPECT_EQ(offsets("md5", "?l?{8}", false), "01234567");
  EXPECT_EQ(offsets("ntlm", "?a?{8}", false), "01456723");
  EXPECT_EQ(offsets("sha1", "?a?{8}", true), "45012367");
  EXPECT_EQ(offsets("sha1", "?a?{9}", false), "845670123");
}

}  // namespace
}  // namespace quern::test
