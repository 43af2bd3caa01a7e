#include <fstream>

#include "api/api_harness.h"
#include "base/executor.h"
#include "mersenne/prime_job.h"
#include "runner/open_devices.h"
#include "runner/runner.h"

namespace quern::test {
namespace {

// Linux lists a thread for a moment after it has been joined, but marks it as exiting.
size_t live_threads() {
  size_t count = 0;
  for (const Path& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::ifstream file(thread / "stat");
    std::string skipped;
    unsigned flags = 0;
    std::getline(file, skipped, ')');
    for (int field = 3; field < 9; ++field) file >> skipped;
    count += size_t(file >> flags && (flags & 4) == 0);
  }
  return count;
}

TEST(ApiThreads, AHundredSearchesLeaveNoneRunning) {
  const v1::Hash hash("crc32");
  const std::string target = hash.digest("fig7");
  const Path words = write_scratch("words", "ash\nfig\n");
  const size_t before = live_threads();
  for (int round = 0; round < 100; ++round) {
    // Every other one is stopped at once, while its kernel compiles.
    std::stop_source stop;
    if (round % 2 != 0) stop.request_stop();
    const v1::SearchOutcome outcome = v1::find(
        hash, {target}, {.patterns = {"?w?d"}, .word_files = {words}, .devices = "cpu"}, {.stop = stop.get_token()});
    if (round % 2 == 0) {
      ASSERT_EQ(outcome.hits.at(0).text, "fig7");
    }
    ASSERT_LE(live_threads(), before) << round;
  }
}

TEST(ApiThreads, AHundredPrimeTestsLeaveNoneRunning) {
  const size_t before = live_threads();
  for (u32 round = 0; round < 100; ++round) {
    {
      const Executor executor;
      mersenne::PrimeJob job({61, round % 2 == 0 ? mersenne::TestKind::prp : mersenne::TestKind::lucas_lehmer});
      Listener silent;
      Clock clock;
      run_job(job, open_devices("cpu", [](const std::string&) {}), {}, silent, clock);
      ASSERT_TRUE(job.verdict().value().is_prime);
    }
    ASSERT_LE(live_threads(), before) << round;
  }
}

}  // namespace
}  // namespace quern::test
