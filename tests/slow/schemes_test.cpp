// Stored hashes on each back end, and the job that searches them. The oracles are libxcrypt, libargon2 and libsodium.
#include <set>

#include "keyspace/ruled_space.h"
#include "schemes/catalog.h"
#include "slow/selftest.h"
#include "support/finding.h"

namespace quern::test {
namespace {

using namespace schemes;
using namespace slow;
using Loops = SlowOptions::Loops;

const Scheme& scheme_named(std::string_view name) { return *expression_named(name).scheme(); }

void check(const std::shared_ptr<Device>& device, std::string_view name, std::vector<Costs> costs,
           const std::vector<size_t>& lengths, Loops loops = Loops::general) {
  if (costs.empty()) costs = {scheme_named(name).cheapest};
  EXPECT_EQ(error_of([&] { check_scheme(device, scheme_named(name), costs, lengths, loops); }), "(no error)") << name;
}

class EveryScheme : public EveryBackend {
 protected:
  bool is_emulated() const { return GetParam() == "interpreter" || GetParam() == "neon"; }
};
INSTANTIATE_TEST_SUITE_P(On, EveryScheme, testing::Values("interpreter", "avx2", "avx512", "neon", "opencl", "cuda"),
                         [](const auto& backend) { return backend.param; });

TEST_P(EveryScheme, RunsMd5cryptAndPhpass) {
  check(device, "md5crypt", {},
        is_emulated() ? std::vector<size_t>{0, 21}
                      : std::vector<size_t>{0, 1, 2, 3, 4, 15, 16, 17, 39, 64, 65, 256, 511});
  check(device, "md5crypt", {}, {7, 20}, Loops::special);
  check(device, "phpass", {{7}, {8}}, {0, 9, 39, 40, 120});
  check(device, "phpass", {}, {40}, Loops::special);
}

TEST_P(EveryScheme, RunsShaCrypt) {
  for (const char* name : {"sha256crypt", "sha512crypt"}) {
    if (GetParam() == "opencl" && name == std::string("sha512crypt"))
      continue;  // PoCL takes half a minute to compile it
    check(device, name, {{1001}},
          is_emulated() ? std::vector<size_t>{9} : std::vector<size_t>{0, 1, 3, 31, 32, 33, 63, 64, 65, 129, 511});
    check(device, name, {}, {name == std::string("sha256crypt") ? size_t(7) : 19}, Loops::special);
  }
}

TEST_P(EveryScheme, RunsPbkdf2AndTheFastHashes) {
  check(device, "pbkdf2-sha1", {{1}, {40}}, {0, 5, 64, 65, 300});
  for (const char* name : {"ssha", "nt"}) check(device, name, {}, {0, 5, 27, 28, 64, 300});
}

TEST_P(EveryScheme, RunsTheNativeLoops) {
  if (is_emulated() || GetParam() == "avx512") GTEST_SKIP() << "they are the same on every CPU back end";
  check(device, "bcrypt", {{4, 'b'}, {5, 'a'}, {4, 'x'}, {4, 'y'}}, {0, 1, 3, 4, 17, 55, 71, 72, 73, 200, 9, 10});
  check(device, "argon2",
        {{8, 1, 1, 19, 2}, {1100, 2, 1, 19, 1}, {70, 3, 3, 16, 0}, {2111, 2, 2, 16, 2}, {64, 2, 4, 19, 2}},
        {0, 7, 300});
  check(device, "scrypt", {{1, 1, 1}, {6, 8, 1}, {4, 3, 5}}, {0, 7, 65});
  check(device, "yescrypt", {{1, 1}, {6, 7}}, {0, 7, 65});
  check(device, "yescrypt", {{11, 31}}, {8});
}

TEST(Schemes, HaveALoopForEachPairOfLengths) {
  std::vector<size_t> lengths(56);
  std::iota(lengths.begin(), lengths.end(), 0);
  for (const char* name : {"apr1", "phpass"}) check(cpu(), name, {}, lengths, Loops::special);
  for (const char* name : {"sha256crypt", "sha512crypt"})
    check(cpu(), name, {}, {0, 3, 4, 8, 15, 16, 23, 24, 32, 47, 48, 55}, Loops::special);
}

TEST(Schemes, ReadBackEachFormThatTheyWrite) {
  for (const Scheme& scheme : all_schemes()) {
    for (const Form& form : scheme.forms) {
      const bool has_salt =
          form.pattern.find("<salt") != std::string::npos || form.pattern.find("<both") != std::string::npos;
      Stored stored{{Bytes(has_salt ? scheme.usual_salt_bytes : 0, 'k'), &scheme, form.costs.value_or(scheme.usual)},
                    byte_range(150, 149 + int(scheme.key_bytes))};
      const std::string text = write_form(form, stored);
      const Recognised found = recognise(text, form.needs_name ? &scheme : nullptr);
      ASSERT_EQ(found.problem, "") << text;
      EXPECT_EQ(
          std::tie(found.stored.salt.scheme, found.stored.salt.costs, found.stored.salt.bytes, found.stored.digest),
          std::tie(stored.salt.scheme, stored.salt.costs, stored.salt.bytes, stored.digest))
          << text;
    }
  }
}

std::shared_ptr<Targets> stored_targets(const std::vector<std::string>& lines) {
  const auto targets = std::make_shared<Targets>(expression_named("auto"), TargetSyntax{});
  for (const std::string& line : lines) targets->add(line);
  return targets;
}

std::string stored(std::string_view scheme, std::string_view password, std::string_view setting) {
  return make_stored(expression_named(scheme), password, setting);
}

SlowJob job_for(const std::shared_ptr<Targets>& targets, const AttackSpec& spec, bool all = false) {
  return {targets, cost_classes_of(targets), make_space(spec), {.all = all}};
}

// For these keys, the sign extension of old versions has no effect, and $2a$ then differs from $2b$.
TEST(Schemes, KeepBcryptsVariantsApart) {
  const std::vector<Bytes> words = {"\xff\xff\xff", "\xff\xff\xa3", "\xa3"};
  std::vector<std::string> lines;
  for (const char variant : {'a', 'b', 'x'})
    for (const Bytes& word : words)
      lines.push_back(stored("bcrypt", word, fmt::format("$2{}$04$quernquernquernquernqu", variant)));
  EXPECT_NE(lines[0].substr(4), lines[3].substr(4));
  const auto targets = stored_targets(lines);
  const AttackSpec spec{{{list_of(words)}}};
  SlowJob job = job_for(targets, spec, true);
  EXPECT_EQ(found_by(job, cpu()), by_brute_force(*targets, spec));
}

TEST(PairOrder, HasEachPairOnce) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 30; ++trial) {
    Words salts(1 + random() % 4);
    for (u32& count : salts) count = 1 + u32(random() % 5);
    const u64 first = random() % 100, candidates = first + random() % 300;
    PairOrder order(salts, true, first);
    order.grow_to(candidates);
    std::set<std::tuple<u64, size_t, u32>> pairs;
    for (Big position = 0; position < order.size(); ++position) {
      const PairOrder::Place place = order.at(position);
      ASSERT_TRUE(place.candidate < candidates && place.salt < salts.at(place.cost_class) && place.end > position);
      ASSERT_LE(order.candidates_before(position), place.candidate);
      pairs.emplace(place.candidate.get_ui(), place.cost_class, place.salt);
    }
    EXPECT_EQ(pairs.size(), candidates * order.salts());
  }
}

TEST(SlowJob, FindsWhatBruteForceDoesInAMixOfSchemes) {
  const AttackSpec spec{{{list_of({"fig", "", "barley"}), parse_pattern("?d", {})[0]}, parse_pattern("?l", {})},
                        std::make_shared<RuleSet>(std::vector{parse_rule(":"), parse_rule("u"), parse_rule("$!$!")}),
                        {2, 150}};
  std::vector<std::string> lines;
  for (const char* word : {"FIG7", "barley0!!", "3", "c"}) {
    lines.push_back(stored("phpass", word, fmt::format("$P$5{:.>8.8}", word)));
    lines.push_back(stored("pbkdf2-sha256", word, fmt::format("pbkdf2_sha256$9${}", word)));
    lines.push_back(stored("scrypt", word, "SCRYPT:4:1:1:c2FsdA=="));
    lines.push_back(stored("ssha", word, word));
    lines.push_back(make_stored(expression_named("nt"), word, {}));
  }
  const auto targets = stored_targets(lines);
  const Found expected = by_brute_force(*targets, spec);
  EXPECT_GE(expected.size(), targets->size());
  SlowJob job = job_for(targets, spec, true);
  EXPECT_EQ(found_by(job, cpu(), {.throttle = {.slice = 0.001}}), expected);
}

TEST(SlowJob, DropsSolvedSaltsAndTakesAListInItsOrder) {
  std::vector<std::string> lines;
  for (int i = 0; i < 3000; ++i)
    lines.push_back(stored("pbkdf2-md5", "the likeliest", fmt::format("pbkdf2_md5$2${:04}", i)));
  lines.push_back(stored("pbkdf2-md5", "9999", "pbkdf2_md5$2$last"));
  std::vector<Bytes> words = {"the likeliest"};
  for (int i = 0; i < 10000; ++i) words.push_back(std::to_string(i));
  SlowJob job = job_for(stored_targets(lines), {{{list_of(words)}}});
  EXPECT_EQ(found_by(job, cpu()).size(), 3001);
  EXPECT_LT(job.hashed, 3000 * 1000);
  EXPECT_LT(job.share_hashed(), 0.1);
}

TEST_P(EveryScheme, TakesAMaskWithOneSalt) {
  if (is_emulated()) GTEST_SKIP() << "it would take minutes";
  const auto targets =
      stored_targets({stored("phpass", "fig000", "$P$5saltsalt"), stored("phpass", "fig517", "$P$5saltsalt"),
                      stored("phpass", "fig999", "$P$5saltsalt")});
  SlowJob job = job_for(targets, {{parse_pattern("fig?d?d?d", {})}});
  EXPECT_EQ(found_by(job, device), (Found{{0, "fig000"}, {1, "fig517"}, {2, "fig999"}}));
}

TEST(SlowJob, RulesOutWhatASchemeCannotHold) {
  SlowJob job = job_for(stored_targets({stored("md5crypt", "fig", "salt")}),
                        {{{list_of({Bytes("fig\0", 4), Bytes(600, 'f'), "rye"})}}});
  EXPECT_EQ(found_by(job, cpu()), Found());
  EXPECT_EQ(job.ruled_out, 2);
}

TEST(SlowJob, CountsNothingFromAFaultyDevice) {
  const std::vector<std::pair<std::string, FaultyDevice::Fault>> faults = {
      {"missed the known answer",
       [](Outcome& outcome) {
         for (u32& word : outcome.snapshot) word ^= 256;
       }},
      {"without having done its work", [](Outcome& outcome) { outcome = {}; }}};
  for (const auto& [reason, fault] : faults) {
    for (const std::string& line :
         {stored("md5crypt", "absent", "salt"), stored("scrypt", "absent", "SCRYPT:4:1:1:c2FsdA==")}) {
      SlowJob job = job_for(stored_targets({line}), {{parse_pattern("?d", {})}});
      Recorder recorder;
      const Result result = run(job, {std::make_shared<FaultyDevice>(fault, 0)}, recorder);
      EXPECT_TRUE(mentions(result.error, reason));
      EXPECT_EQ(result.status.tested, 0);
    }
  }
}

}  // namespace
}  // namespace quern::test
