#include <csignal>

#include "api/api_harness.h"

namespace quern::test {
namespace {

using namespace device;
using namespace runner;

// The checkpoints in tests/samples/own-jobs-1 belong to this text.
constexpr const char* job_source = R"(
KERNEL tally(GLOBAL u32* counts, GLOBAL const u32* weights, u64 first, u32 count) {
  if (INDEX_X < count) ATOMIC_ADD(&counts[(first + INDEX_X) % 61], weights[(first + INDEX_X) % 2]);
}

KERNEL stir(GLOBAL u32* state, u32 factor, u64 step) {
  if (INDEX_X < 5) state[INDEX_X] = state[INDEX_X] * factor + (u32)step + INDEX_X;
})";

Words counts_after(u64 positions) {
  Words counts(61);
  for (u64 k = 0; k < 122; ++k) counts[k % 61] += u32((positions + 121 - k) / 122 * (k % 2 == 0 ? 3 : 10));
  return counts;
}

Words state_after(u64 steps) {
  Words state(5);
  for (u64 step = 0; step < steps; ++step)
    for (u32 i = 0; i < 5; ++i) state[i] = state[i] * 69069 + u32(step) + i;
  return state;
}

// All that a process makes before it runs a job.
struct OwnWork {
  v1::Sweep sweep(u64 size) {
    return {"tally", size, {counts}, [this](v1::Queue& queue, u64 first, u64 count) {
              queue.launch(tally, count, counts, weights, first, count);
            }};
  }

  v1::Chain chain(u64 steps, u32 factor = 69069) {
    return {
        "stir", steps, {state}, [=, this](v1::Queue& queue, u64 step) { queue.launch(stir, 5, state, factor, step); }};
  }

  v1::Device device;
  v1::Kernel tally{device, job_source, "tally"}, stir{device, job_source, "stir"};
  v1::Buffer<u32> counts{device, 61}, weights{device, Words{3, 10}}, state{device, 5};
};

constexpr u64 endless = u64(1) << 50;

// It saves often, and stops once `is_enough` says so.
v1::RunOptions saving_until(std::function<bool(const v1::Progress&)> is_enough, const Path& folder = scratch("jobs")) {
  std::stop_source stop;
  return {.slice_seconds = 0.002,
          .checkpoint_folder = folder,
          .checkpoint_seconds = 0.02,
          .on_progress =
              [stop, is_enough = std::move(is_enough)](const v1::Progress& now) {
                if (is_enough(now)) stop.request_stop();
              },
          .progress_seconds = 0.005,
          .stop = stop.get_token()};
}

v1::RunOptions saving_beyond(u64 done, const Path& folder = scratch("jobs")) {
  return saving_until([=](const v1::Progress& now) { return now.done > done; }, folder);
}

class ApiJob : public EveryDriver {};
ON_EVERY_DRIVER(ApiJob);

TEST_P(ApiJob, ASweepTakesEachPositionOnceAndIsChecked) {
  OwnWork work{device()};
  v1::Sweep sweep = work.sweep(3000017);
  u64 checked = 0, launches = 0;
  sweep.fewest = 100;
  sweep.launch = [&, launch = sweep.launch](v1::Queue& queue, u64 first, u64 count) {
    EXPECT_TRUE(count >= 100 || first + count == 3000017);
    ++launches;
    launch(queue, first, count);
  };
  sweep.check = [&](const v1::Snapshot& snapshot) {
    EXPECT_EQ(std::exchange(checked, snapshot.done()), snapshot.checked());
    EXPECT_REFUSED(snapshot.of(work.weights), "only the buffers");
    return std::ranges::equal(snapshot.of(work.counts), counts_after(snapshot.done()));
  };
  v1::Job job(device(), sweep);
  const v1::Outcome outcome = job.run();
  EXPECT_EQ(outcome.ending, v1::Ending::finished);
  EXPECT_EQ(outcome.progress.fraction, 1);
  EXPECT_EQ(checked, 3000017);
  ASSERT_EQ(outcome.profile.size(), 2);
  EXPECT_EQ(outcome.profile[1].kernel, "tally");
  EXPECT_EQ(outcome.profile[1].calls, launches);
  EXPECT_GT(outcome.profile[1].seconds, 0);
  EXPECT_LT(launches, 3000);
  EXPECT_EQ(job.run().progress.done, 3000017);
  EXPECT_EQ(work.counts.read(), counts_after(3000017));
}

TEST_P(ApiJob, ASweepsResultsSurviveACrash) {
  const auto crashes = [&](const v1::Progress&) {
    for (const Path& job : std::filesystem::directory_iterator(scratch("jobs")))
      if (!mentions(read_file(job / "checkpoint"), "quern buffers")) return false;
    // A kill would leave this, and lose what follows.
    std::filesystem::copy(scratch("jobs"), scratch("left"),
                          std::filesystem::copy_options::recursive | std::filesystem::copy_options::skip_existing);
    return true;
  };
  OwnWork before{device()}, after{device()};
  const u64 done = v1::Job(device(), before.sweep(endless)).run(saving_until(crashes)).progress.done;
  const v1::Outcome outcome = v1::Job(device(), after.sweep(endless)).run(saving_beyond(done, scratch("left")));
  EXPECT_TRUE(outcome.resumed);
  EXPECT_EQ(outcome.ending, v1::Ending::stopped);
  EXPECT_EQ(after.counts.read(), counts_after(outcome.progress.done));
}

TEST_P(ApiJob, AChainGoesOnFromItsLastRunWithOrWithoutACheckpoint) {
  OwnWork work{device()};
  v1::Job job(device(), work.chain(endless));
  u64 done = 0;
  for (const bool saves : {false, false, true, false, true}) {
    const v1::Outcome outcome = job.run(saves ? saving_beyond(done) : v1::RunOptions{.seconds = 0.01, .duty = 0.5});
    EXPECT_EQ(outcome.ending, saves ? v1::Ending::stopped : v1::Ending::time);
    EXPECT_GT(outcome.progress.done, std::exchange(done, outcome.progress.done));
    EXPECT_EQ(work.state.read(), state_after(done));
  }
}

TEST_P(ApiJob, OnlyTheSameJobResumesACheckpoint) {
  const auto resumes = [&](const std::function<v1::Job(OwnWork&)>& make, bool fresh = false) {
    OwnWork work{device()};
    v1::RunOptions options = saving_beyond(0);
    options.fresh = fresh;
    return make(work).run(options).resumed;
  };
  const auto chain = [&](OwnWork& work) { return v1::Job(device(), work.chain(endless)); };
  const auto sweep = [&](OwnWork& work) { return v1::Job(device(), work.sweep(endless)); };
  EXPECT_FALSE(resumes(chain) || resumes(sweep));
  EXPECT_FALSE(resumes([&](OwnWork& work) { return v1::Job(device(), work.chain(endless, 5)); }));
  EXPECT_FALSE(resumes([&](OwnWork& work) { return work.state.write(Words{1}), chain(work); }));
  EXPECT_FALSE(resumes([&](OwnWork& work) { return work.weights.write(Words{1}), sweep(work); }));
  EXPECT_TRUE(resumes(chain) && resumes(sweep));
  EXPECT_FALSE(resumes(chain, true));
}

TEST_P(ApiJob, ResumesTheCheckpointsOfVersion1) {
  std::filesystem::copy("tests/samples/own-jobs-1", scratch("jobs"), std::filesystem::copy_options::recursive);
  OwnWork work{device()};
  EXPECT_TRUE(v1::Job(device(), work.chain(5000)).run({.checkpoint_folder = scratch("jobs")}).resumed);
  EXPECT_TRUE(v1::Job(device(), work.sweep(2000003)).run({.checkpoint_folder = scratch("jobs")}).resumed);
  EXPECT_EQ(work.state.read(), state_after(5000));
  EXPECT_EQ(work.counts.read(), counts_after(2000003));
  EXPECT_TRUE(std::filesystem::is_empty(scratch("jobs")));
}

TEST_P(ApiJob, AStateThatFailsItsCheckIsNeverSaved) {
  OwnWork faulty{device()}, sound{device()};
  v1::Chain chain = faulty.chain(endless);
  u64 passed = 0;
  chain.step = [&, step = chain.step](v1::Queue& queue, u64 number) { step(queue, number + u64(passed != 0)); };
  chain.check = [&](const v1::Snapshot& snapshot) {
    const bool is_right = std::ranges::equal(snapshot.of(faulty.state), state_after(snapshot.done()));
    if (is_right) passed = snapshot.done();
    return is_right;
  };
  v1::Job job(device(), chain);
  EXPECT_REFUSED(job.run(saving_beyond(endless)), "failed its check");
  EXPECT_REFUSED(job.run(), "has failed");
  const v1::Outcome outcome = v1::Job(device(), sound.chain(endless)).run(saving_beyond(passed));
  EXPECT_TRUE(outcome.resumed);
  EXPECT_EQ(sound.state.read(), state_after(outcome.progress.done));
}

TEST_P(ApiJob, WhatACallbackThrowsComesOutAsItIs) {
  OwnWork work{device()};
  v1::Job job(device(), work.chain(endless));
  EXPECT_THROW(job.run(saving_until([](const v1::Progress&) -> bool { throw std::range_error("mine"); })),
               std::range_error);
  const u64 done = job.run({.seconds = 0.001}).progress.done;
  EXPECT_EQ(work.state.read(), state_after(done));

  const auto step = [](v1::Queue&, u64 number) { number < 1000 ? void() : throw std::range_error("mine"); };
  EXPECT_THROW(v1::Job(device(), v1::Chain{.steps = 2000, .step = step}).run(), std::range_error);
}

TEST_P(ApiJob, ASignalStopsItIfAskedAndItsHandlerIsPutBack) {
  OwnWork work{device()};
  const auto handler = +[](int) { ADD_FAILURE(); };
  const auto before = std::signal(SIGTERM, handler);
  v1::RunOptions options = saving_until([](const v1::Progress&) { return std::raise(SIGTERM) != 0; });
  options.stop_on_signals = true;
  EXPECT_EQ(v1::Job(device(), work.chain(endless)).run(options).ending, v1::Ending::stopped);
  EXPECT_EQ(std::signal(SIGTERM, before), handler);
}

TEST_P(ApiJob, RefusesToSaveWhatACrashWouldLose) {
  OwnWork work{device()};
  const v1::Pinned<u32> host(device(), 5);
  const v1::Buffer<u32> spare(device(), 5);
  const auto run = [&](const v1::Chain& chain) {
    v1::Job(device(), chain).run({.checkpoint_folder = scratch("jobs")});
  };
  const auto backs_up = [&](v1::Queue& queue, u64 step) { step == 2 ? queue.copy(spare, work.state) : void(); };
  EXPECT_REFUSED(run({.steps = 1, .step = work.chain(1).step}), "stir may write");
  EXPECT_REFUSED(run({.steps = 1, .step = [&](v1::Queue& queue, u64) { queue.download(host, work.state); }}),
                 "downloads");
  EXPECT_REFUSED(run({.steps = 3, .state = {work.state}, .step = backs_up}), "copy may write");
  run({.steps = 3, .state = {work.state}, .step = backs_up, .scratch = {spare}});
}

TEST_P(ApiJob, BadOptionsHarmNothing) {
  OwnWork work{device()};
  v1::Job job(device(), work.chain(3));
  EXPECT_REFUSED(job.run({.duty = 50}), "duty");
  EXPECT_REFUSED(job.run({.checkpoint_folder = write_scratch("file", "") / "jobs"}), "file");
  EXPECT_REFUSED(v1::Job(device(), v1::Sweep{.size = 1}), "no function");
  EXPECT_EQ(v1::Job(device(), work.sweep(0)).run().ending, v1::Ending::finished);
  job.run();
  EXPECT_EQ(work.state.read(), state_after(3));
}

}  // namespace
}  // namespace quern::test
