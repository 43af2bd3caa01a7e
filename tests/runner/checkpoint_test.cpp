#include <sys/resource.h>

#include <csignal>
#include <random>

#include "base/gcrypt.h"
#include "base/record.h"
#include "base/text.h"
#include "runner/job_store.h"
#include "runner/scripted.h"

namespace quern::test {
namespace {

using namespace runner;

constexpr u64 giga = 1000000000;

class Checkpoints : public OnAFakeClock {
 protected:
  void SetUp() override {
    add_device(1e9);
    options.jobs_folder = scratch("jobs");
    options.checkpoint_every = 2;
  }

  Path file(const std::string& name) const { return scratch("jobs") / job_id(job_identity(job, options)) / name; }

  Result run_for(std::optional<double> seconds) {
    options.seconds = seconds;
    recorder = {};
    return run(job);
  }

  void expect_to_finish_whole() {
    const Result result = run_for({});
    EXPECT_EQ(result.ending, Ending::exhausted);
    EXPECT_EQ(result.status.tested, job.size());
    EXPECT_EQ(recorder.sorted_candidates(), job.all_hits());
    EXPECT_TRUE(std::filesystem::is_empty(scratch("jobs")));
  }

  ScriptedJob job{20 * giga, giga / 7};
};

TEST_F(Checkpoints, CarryOverHitsCountTimeAndSeed) {
  const Result first = run_for(5);
  const u64 seed = std::exchange(job.seed, 0);
  EXPECT_FALSE(first.resumed || recorder.resumed);
  const Result second = run_for(5);
  EXPECT_TRUE(second.resumed);
  EXPECT_NEAR(recorder.resumed.value().seconds, first.status.seconds, 1e-3);
  EXPECT_EQ(job.seed, seed);
  EXPECT_NEAR(second.status.seconds, first.status.seconds + 5, 0.2);
  EXPECT_NEAR(second.status.tested.get_d(), first.status.tested.get_d() + 5e9, 2e8);
  EXPECT_NEAR(second.status.rate, 1e9, 2e7);
  expect_to_finish_whole();
}

TEST_F(Checkpoints, FreshStartsAgain) {
  run_for(5);
  options.fresh = true;
  EXPECT_LT(run_for(1).status.tested, 2 * giga);
}

TEST_F(Checkpoints, AreNeverOlderThanAsked) {
  recorder.command = [&] {
    if (clock.now() < 0.1) return Command::none;
    EXPECT_GT(decode_checkpoint(read_file(file("checkpoint"))).done.size().get_d(), (clock.now() - 2) * 1e9);
    return Command::none;
  };
  EXPECT_EQ(run(job).ending, Ending::exhausted);
}

TEST_F(Checkpoints, ADamagedOneFallsBackToTheOneBefore) {
  const std::vector<std::function<Bytes(Bytes)>> damages = {
      [](const Bytes&) { return Bytes(); }, [](const Bytes& bytes) { return bytes.substr(0, bytes.size() / 2); },
      [](Bytes bytes) { return bytes.replace(17, 1, "3"); }};
  for (const auto& damage : damages) {
    run_for(7);
    replace_file(file("checkpoint"), damage(read_file(file("checkpoint"))));
    const double before = clock.now();
    expect_to_finish_whole();
    EXPECT_LT(clock.now() - before, 15.5);
    ASSERT_EQ(recorder.warnings.size(), 1);
    EXPECT_TRUE(mentions(recorder.warnings[0], "the one before"));
  }
}

TEST_F(Checkpoints, EveryFlippedBitAndEveryCutIsNoticed) {
  run_for(3);
  const Bytes sound = read_file(file("checkpoint"));
  for (size_t bit = 0; bit < 8 * sound.size(); ++bit) {
    Bytes flipped = sound;
    flipped[bit / 8] ^= char(1 << bit % 8);
    ASSERT_TRUE(mentions(error_of([&] { decode_checkpoint(flipped); }), "checksum"));
    ASSERT_TRUE(mentions(error_of([&] { decode_checkpoint(sound.substr(0, bit / 8)); }), "checksum"));
  }
}

TEST_F(Checkpoints, ADamagedLogOfHitsIsAnErrorAndIsKept) {
  run_for(7);
  Bytes log = read_file(file("hits"));
  log[10] ^= 1;
  replace_file(file("hits"), log);
  EXPECT_TRUE(mentions(error_of([&] { run_for({}); }), "log of hits is damaged"));
  EXPECT_EQ(read_file(file("hits")), log);
}

TEST_F(Checkpoints, OneFromANewerVersionIsRefusedAndLeftAsItIs) {
  run_for(5);
  const Bytes body = "quern checkpoint 2\nwho knows\n", newer = body + to_hex(checksum(body)) + "\n";
  replace_file(file("checkpoint"), newer);
  EXPECT_TRUE(mentions(error_of([&] { run_for({}); }), "newer version"));
  EXPECT_EQ(read_file(file("checkpoint")), newer);
}

TEST_F(Checkpoints, AFullDiskKeepsTheLastGoodOneAndSaysSo) {
  run_for(5);
  const Bytes good = read_file(file("checkpoint"));
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit full{100, limit.rlim_max};
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  setrlimit(RLIMIT_FSIZE, &full);
  const Result result = run_for(5);
  setrlimit(RLIMIT_FSIZE, &limit);
  EXPECT_TRUE(mentions(result.error, "the last good checkpoint is kept"));
  EXPECT_GE(recorder.warnings.size(), 2);
  EXPECT_EQ(read_file(file("checkpoint")), good);
  expect_to_finish_whole();
}

TEST_F(Checkpoints, ASecondProcessIsTurnedAway) {
  run_for(5);
  {
    const JobStore other(scratch("jobs"), job_identity(job, options));
    options.fresh = true;
    EXPECT_TRUE(mentions(error_of([&] { run_for({}); }), "already running"));
    EXPECT_TRUE(saved_jobs(scratch("jobs")).at(0).running);
  }
  EXPECT_GT(saved_jobs(scratch("jobs")).at(0).checkpoint.value().seconds, 4);
}

TEST_F(Checkpoints, StaySmallWithManyDevicesAndALongRun) {
  for (int i = 1; i < 5; ++i) add_device(1e9 / i);
  job = ScriptedJob(u64(1) << 60, u64(1) << 60);
  options.checkpoint_every = 30;
  run_for(60);
  const size_t early = read_file(file("checkpoint.previous")).size();
  run_for(600);
  EXPECT_LT(read_file(file("checkpoint.previous")).size(), 2 * early);
}

TEST(Records, KeepAnyBytesAndRefuseCutOnes) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    Bytes value(random() % 20, '\0');
    for (char& byte : value) byte = "0 \n1a\0"[random() % 6];
    const Bytes encoded = Record().add("field", value).encode();
    ASSERT_EQ(Record::decode(encoded + encoded).all("field"), (std::vector{value, value}));
    ASSERT_THROW(Record::decode(encoded.substr(0, 1 + random() % (encoded.size() - 1))), Error);
  }
}

}  // namespace
}  // namespace quern::test
