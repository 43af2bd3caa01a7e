#include <random>
#include <set>

#include "runner/interval_set.h"
#include "runner/pacer.h"
#include "runner/scripted.h"

namespace quern::test {
namespace {

using namespace gpu;
using namespace runner;

using Runner = OnAFakeClock;

constexpr u64 endless_size = u64(1) << 60, billion = 1000000000;

void expect_on_target(const ScriptedDevice& device, double from, double to, double target) {
  size_t launches = 0;
  for (const auto& span : device.launches) {
    if (span.start < from || span.end > to) continue;
    ASSERT_NEAR(span.end - span.start, target, 0.1 * target) << "at " << span.start;
    ++launches;
  }
  EXPECT_GT(launches, 3);
}

TEST_F(Runner, KeepsADeviceBusyWithLaunchesOfTheTargetLengthAndSleepsMeanwhile) {
  const ScriptedDevice& device = add_device(6e10);
  ScriptedJob job(endless_size, endless_size);
  options.seconds = 100;
  const Result result = run(job);
  EXPECT_EQ(result.ending, Ending::time);
  EXPECT_NEAR(result.status.seconds, 100, 0.15);
  EXPECT_GT(result.status.rate, 0.998 * 6e10);
  EXPECT_LE(result.status.rate, 6e10);
  expect_on_target(device, 0.3, 100, 0.05);
  EXPECT_LT(clock.wakes, 3 * device.launches.size());
  ASSERT_GE(recorder.statuses.size(), 9);
  EXPECT_NEAR(recorder.statuses[0].rate, 6e10, 1e9);
  EXPECT_NEAR(recorder.statuses[0].devices.at(0).rate, 6e10, 4e9);
}

TEST_F(Runner, UsesShortLaunchesUnderAWatchdog) {
  ScriptedDevice& device = add_device(1e9);
  device.description.has_watchdog = true;
  ScriptedJob job(endless_size, endless_size);
  options.seconds = 2;
  run(job);
  expect_on_target(device, 0.1, 2, 0.01);
}

TEST_F(Runner, ReturnsToTheTargetWithinASecondOfAChangeInSpeed) {
  ScriptedDevice& device = add_device(0);
  device.speed = [](double time) { return time > 5 && time < 10 ? 1e10 : 3e10; };
  ScriptedJob job(endless_size, endless_size);
  options.seconds = 15;
  run(job);
  expect_on_target(device, 6, 10, 0.05);
  expect_on_target(device, 11, 15, 0.05);
}

TEST(Pacer, StaysSteadyWhenLaunchesOvertakeEachOther) {
  std::mt19937 random(1);
  Pacer pacer(0.05);
  for (int pair = 0; pair < 500; ++pair) {
    const u64 cost = pacer.budget();
    const double seconds = double(cost) / 1e9, moved = seconds * double(random() % 3) / 2;
    pacer.observe(cost, seconds + moved);
    pacer.observe(cost, seconds - moved);
    if (pair < 20) continue;
    ASSERT_NEAR(double(pacer.budget()), 5e7, 1e7) << pair;
  }
}

TEST_F(Runner, ASlowDeviceHelpsAFastOne) {
  add_device(1e9);
  add_device(2e10);
  ScriptedJob job(200 * billion, billion);
  const Result result = run(job);
  EXPECT_EQ(result.status.tested, job.size());
  EXPECT_LT(result.status.seconds, 9.7);
  EXPECT_EQ(recorder.sorted_candidates(), job.all_hits());
}

TEST_F(Runner, GivesTheWorkOfDevicesThatDieHangOrLieToTheOthers) {
  add_device(1e9).dies_at = 3.3;
  add_device(1e9).hangs_at = 4.4;
  add_device(1e9).lies_at = 5.5;
  add_device(1e9);
  ScriptedJob job(40 * billion, billion / 100);
  const Result result = run(job);
  EXPECT_EQ(result.ending, Ending::exhausted);
  EXPECT_EQ(result.status.tested, job.size());
  EXPECT_EQ(recorder.sorted_candidates(), job.all_hits());
  ASSERT_EQ(recorder.warnings.size(), 3);
  EXPECT_TRUE(mentions(recorder.warnings[0], "fake:0 failed: it fell off the bus"));
  EXPECT_TRUE(mentions(recorder.warnings[1], "fake:2 failed: it missed"));
  EXPECT_TRUE(mentions(recorder.warnings[2], "fake:1 failed: a launch has not finished"));
}

TEST_F(Runner, CountsNothingThatADeviceDidAfterItBeganToLie) {
  add_device(1e9).lies_at = 3;
  ScriptedJob job(endless_size, endless_size);
  const Result result = run(job);
  EXPECT_EQ(result.ending, Ending::error);
  EXPECT_LE(result.status.tested, 3 * billion);
  EXPECT_GT(result.status.tested, 2 * billion);
}

TEST_F(Runner, AnInterruptDoesNotWaitForAHungDevice) {
  add_device(1e9).hangs_at = 2;
  recorder.command = [&] { return clock.now() > 3 ? Command::quit : Command::none; };
  ScriptedJob job(endless_size, endless_size);
  EXPECT_EQ(run(job).ending, Ending::interrupted);
  EXPECT_LT(clock.now(), 3.8);
}

TEST_F(Runner, KeepsToADutyCycle) {
  const ScriptedDevice& device = add_device(1e9);
  ScriptedJob job(endless_size, endless_size);
  options.seconds = 20;
  options.throttle.duty = 0.3;
  run(job);
  EXPECT_NEAR(device.busy_between(0, 20), 6, 0.15);
  expect_on_target(device, 1, 20, 0.05);
}

TEST_F(Runner, PausesAHotDeviceUntilItHasCooled) {
  const ScriptedDevice& device = add_device(1e9);
  monitored[0].sensor = [&] {
    return Reading{clock.now() < 5 ? 70 : clock.now() < 10 ? 85 : clock.now() < 15 ? 77 : 74, {}};
  };
  ScriptedJob job(endless_size, endless_size);
  options.seconds = 20;
  options.throttle.max_celsius = 80;
  run(job);
  EXPECT_GT(device.busy_between(0, 5), 4.9);
  EXPECT_EQ(device.busy_between(6.2, 15), 0);
  EXPECT_GT(device.busy_between(16.2, 20), 3.7);
  EXPECT_TRUE(recorder.statuses.at(0).devices.at(0).too_hot);
}

TEST_F(Runner, AHeatLimitNeedsASensor) {
  add_device(1e9);
  ScriptedJob job(endless_size, endless_size);
  options.throttle.max_celsius = 80;
  EXPECT_TRUE(mentions(error_of([&] { run(job); }), "no temperature sensor of fake:0"));
  monitored[0].sensor = [&] { return clock.now() < 5 ? Reading{60, {}} : Reading{}; };
  EXPECT_TRUE(mentions(run(job).error, "can no longer be read"));
}

TEST_F(Runner, TimeSpentPausedIsNotSearchTime) {
  const ScriptedDevice& device = add_device(1e9);
  recorder.command = [&] { return clock.now() > 2 && clock.now() < 60 ? Command::pause : Command::resume; };
  ScriptedJob job(endless_size, endless_size);
  options.seconds = 5;
  const Result result = run(job);
  EXPECT_EQ(device.busy_between(2.2, 60), 0);
  EXPECT_NEAR(result.status.seconds, 5, 0.2);
  EXPECT_NEAR(result.status.rate, 1e9, 2e7);
}

TEST(IntervalSet, BehavesAsASetOfNumbers) {
  std::mt19937 random(1);
  IntervalSet intervals;
  std::set<u64> numbers;
  for (int trial = 0; trial < 3000; ++trial) {
    const u64 begin = random() % 200, end = begin + random() % 20;
    const bool adds = random() % 2 == 0;
    adds ? intervals.add({begin, end}) : intervals.remove({begin, end});
    for (u64 n = begin; n < end; ++n) adds ? void(numbers.insert(n)) : void(numbers.erase(n));
    std::string expected;
    for (const u64 n : numbers) {
      if (!numbers.contains(n - 1)) expected += fmt::format("{}{}-", expected.empty() ? "" : " ", n);
      if (!numbers.contains(n + 1)) expected += std::to_string(n + 1);
    }
    ASSERT_EQ(intervals.to_text(), expected);
    ASSERT_EQ(intervals.size(), numbers.size());
    ASSERT_EQ(IntervalSet::from_text(expected).take(7).size(), std::min<size_t>(7, numbers.size()));
  }
}

}  // namespace
}  // namespace quern::test
