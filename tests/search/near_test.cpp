#include <algorithm>

#include "keyspace/sentences.h"
#include "search/iterated_hash.h"
#include "search/near_job.h"
#include "support/searching.h"

namespace quern::test {
namespace {

using namespace device;
using namespace hash;
using namespace keyspace;
using namespace runner;
using namespace search;

NearGoal goal_of(std::optional<u32> within, bool all) {
  return {Expression("sha1"), Expression("sha1").reference("fig"), within, all};
}

std::vector<Bytes> by_brute_force(const PatternSpace& space, const NearGoal& goal) {
  std::vector<Bytes> hits;
  space.list([&](std::string_view text) {
    if (goal.score(Bytes(text)).distance <= goal.within) hits.emplace_back(text);
  });
  std::ranges::sort(hits);
  return hits;
}

TEST_P(EveryBackend, FindsExactlyTheHitsOfBruteForce) {
  const auto space = space_of("?d?{0,3}-?l?h");
  NearJob job(goal_of(66, true), space);
  Recorder recorder;
  const Result result = run(job, {device}, recorder);
  EXPECT_EQ(result.ending, Ending::exhausted) << result.error;
  EXPECT_EQ(result.status.tested, space->size());
  EXPECT_EQ(recorder.sorted_candidates(), by_brute_force(*space, job.goal()));
}

TEST(Near, ReportsEachImprovementAndEndsWithTheBest) {
  const auto space = space_of("?l?l?l?d");
  NearJob job(goal_of({}, false), space);
  Recorder recorder;
  EXPECT_EQ(run(job, {cpu()}, recorder).ending, Ending::exhausted);
  ASSERT_FALSE(recorder.hits.empty());
  EXPECT_EQ(std::ranges::adjacent_find(recorder.hits, std::less_equal(), &Recorder::Hit::distance),
            recorder.hits.end());
  EXPECT_TRUE(by_brute_force(*space, goal_of(recorder.hits.back().distance - 1, true)).empty());
}

TEST(Near, LosesNothingWhenHitsOverflowTheBuffer) {
  const auto space = space_of("?l?l?l?l");
  NearJob job(goal_of(84, true), space);
  Recorder recorder;
  EXPECT_EQ(run(job, {cpu()}, recorder, {.throttle = {.slice = 1}}).status.tested, space->size());
  EXPECT_TRUE(recorder.sorted_candidates() == by_brute_force(*space, job.goal()));
}

TEST(Near, WorksForDictionariesOfAnyKind) {
  using Texts = std::vector<std::string>;
  for (const Texts& words : {Texts{"a", "i"}, Texts{"1", "22"}, Texts{"7"}, Texts{"é", "ü"},
                             Texts{std::string(1000, 'x'), std::string(1000, 'y')}}) {
    for (const size_t suffix : {0u, 5u}) {
      const SentenceRules rules{words, 12, suffix};
      NearJob job(goal_of(80, true), std::make_shared<SentenceSpace>(rules),
                  {.starts_anywhere = true, .range = {0, 2000}});
      Recorder recorder;
      const Result result = run(job, {cpu()}, recorder, {.seed = 5});
      EXPECT_EQ(result.ending, Ending::exhausted) << result.error;
      const std::vector<Bytes> hits = recorder.sorted_candidates();
      EXPECT_NEAR(double(hits.size()), 0.53 * job.size().get_d(), 120);
      EXPECT_EQ(std::ranges::adjacent_find(hits), hits.end());
      for (const Bytes& hit : hits) ASSERT_EQ(rules.objection(hit), std::nullopt);
    }
  }
}

const std::vector<std::pair<std::string, FaultyDevice::Fault>> faults = {
    {"it broke", [](Outcome&) { throw DeviceError("it broke"); }},
    {"without having done its work", [](Outcome& outcome) { outcome = {}; }},
    {"missed the known answer", [](Outcome& outcome) { outcome.reports.clear(); }},
    {"the host says",
     [](Outcome& outcome) {
       std::ranges::for_each(outcome.reports, [](Report& one) { one.score ^= one.score != 0 ? one.score : 1; });
     }},
    {"could not have had",
     [](Outcome& outcome) {
       outcome.reports.push_back({~0u, 0, 0});
     }},
    {"twice", [](Outcome& outcome) { outcome.reports.insert(outcome.reports.end(), 2, {}); }},
};

TEST(Faults, AreErrorsAndNeverScores) {
  for (const auto& [reason, fault] : faults) {
    for (const int sound_launches : {0, 1}) {
      NearJob job(goal_of({}, false), space_of("?l?{5}"));
      Recorder recorder;
      const Result result = run(job, {std::make_shared<FaultyDevice>(fault, sound_launches)}, recorder);
      EXPECT_EQ(result.ending, Ending::error);
      EXPECT_TRUE(mentions(result.error, reason));
      EXPECT_EQ(result.status.tested, 0);
      EXPECT_TRUE(recorder.hits.empty());
    }
  }
}

TEST(Faults, LoseNoHitsWhileAnotherDeviceWorks) {
  const auto space = space_of("?l?l?l?l?d");
  const std::vector<Bytes> expected = by_brute_force(*space, goal_of(60, true));
  for (const auto& [reason, fault] : faults) {
    NearJob job(goal_of(60, true), space);
    Recorder recorder;
    // The sound device must not finish everything before the other has had its turn to fail.
    const auto sound = std::make_shared<FaultyDevice>([](Outcome&) {}, 0);
    sound->is_stalled = [&] { return recorder.warnings.empty(); };
    const Result result =
        run(job, {std::make_shared<FaultyDevice>(fault, 4), sound}, recorder, {.throttle = {.slice = 0.001}});
    EXPECT_EQ(result.status.tested, space->size()) << result.error;
    EXPECT_TRUE(recorder.sorted_candidates() == expected) << reason;
    ASSERT_EQ(recorder.warnings.size(), 1) << reason;
    EXPECT_TRUE(mentions(recorder.warnings[0], reason));
  }
}

void expect_chain_result(const Result& result, const ChainJob& chain, const Hash& hash, u32 rows, u64 steps) {
  ASSERT_EQ(result.ending, Ending::exhausted) << result.error;
  EXPECT_EQ(result.status.tested, steps);
  for (const u32 row : {0u, rows - 1}) EXPECT_EQ(chain.state_of(row), iterate_on_host(hash, row, steps));
}

TEST(Chains, GoOnFromTheirCheckpointOnAnotherDevice) {
  const Hash& hash = *hash_named("sha1");
  ChainJob chain(hash, 8, 500000), again(hash, 8, 500000);
  Recorder recorder;
  const Result first =
      run(chain, {open_cpu(std::nullopt)}, recorder, {.seconds = 0.02, .jobs_folder = scratch("jobs")});
  ASSERT_EQ(first.ending, Ending::time);
  ASSERT_GT(first.status.tested, 0);
  const Result second = run(again, {cpu()}, recorder, {.jobs_folder = scratch("jobs")});
  expect_chain_result(second, again, hash, 8, 500000);
}

TEST(Chains, MoveToAnotherDeviceWhenAnAuditFails) {
  const Hash& hash = *hash_named("sha1");
  const auto zeros = [](Outcome& outcome) { std::ranges::fill(outcome.snapshot, 0); };
  Recorder recorder;
  ChainJob chain(hash, 8, 500000);
  const Result result = run(chain, {std::make_shared<FaultyDevice>(zeros, 12), cpu()}, recorder,
                            {.throttle = {.slice = 0.001}, .checkpoint_every = 0.004});
  expect_chain_result(result, chain, hash, 8, 500000);
  EXPECT_EQ(recorder.warnings.size(), 1);
}

}  // namespace
}  // namespace quern::test
