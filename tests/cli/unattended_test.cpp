// Real processes that are killed, signalled, sharded, clustered and queued.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <random>
#include <regex>
#include <set>

#include "base/clock.h"
#include "base/text.h"
#include "hash/expression.h"
#include "runner/job_store.h"
#include "support/harness.h"

namespace quern::test {
namespace {

using namespace hash;
using namespace runner;

const Arguments endless_search = {"near", "--phrase", "fig", "--words", "data/words.txt", "--device", "cpu"};

Arguments exhaustive(const std::string& pattern, const std::string& device = "cpu") {
  return {"near", "--phrase", "fig", pattern, "--within", "52", "--all", "--device", device};
}

std::optional<Checkpoint> saved() {
  const std::vector<SavedJob> jobs = saved_jobs(scratch("state/quern/jobs"));
  return jobs.empty() ? std::nullopt : jobs.back().checkpoint;
}

Big saved_count() { return saved().value_or(Checkpoint{}).done.size(); }

void expect_as_clean(const Finished& run, const Finished& clean, const std::string& tested) {
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_GT(lines_of(clean.out).size(), 20);
  EXPECT_EQ(sorted_lines(run.out), sorted_lines(clean.out));
  EXPECT_TRUE(mentions(run.err, ": " + tested + " tested"));
}

TEST(Unattended, AHundredKillsLoseNothing) {
  const Arguments job = exhaustive("?l?{1,6}");
  const Finished clean = quern(job);
  std::mt19937 random(1);
  std::set<Big> counts;
  for (int kills = 0; kills < 100;) {
    // The duty cycle keeps a machine with many cores from finishing between two kills.
    const std::string duty = std::to_string(std::max(1u, 60 / std::thread::hardware_concurrency()));
    Process process(quern_command(job + Arguments{"--checkpoint-every", "4ms", "--slice", "1ms", "--duty", duty}));
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 150000));
    process.signal(SIGKILL);
    const Finished run = process.wait();
    if (run.exit_code == -SIGKILL) ++kills;
    if (run.exit_code != -SIGKILL) expect_as_clean(run, clean, "321272406");
    ASSERT_FALSE(mentions(run.err, "warning"));
    counts.insert(saved_count());
  }
  EXPECT_GT(counts.size(), 5) << "the kills must fall in the middle of the work";
  expect_as_clean(quern(job), clean, "321272406");
  EXPECT_FALSE(saved());
}

TEST(Unattended, EachStopSignalSavesAndPrintsTheBest) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    Process process(quern_command(endless_search + Arguments{"--fresh"}));
    ASSERT_TRUE(eventually([&] { return !process.out().empty(); }));
    process.signal(number);
    const Finished run = process.wait();
    EXPECT_EQ(run.exit_code, 2);
    EXPECT_TRUE(mentions(run.err, fmt::format(": {} tested", saved_count().get_str())));
    EXPECT_TRUE(mentions(run.err, std::string(split(lines_of(run.out).back(), '\t').at(2))));
  }
}

TEST(Unattended, JobsAreListedAndResumedFromAnyFolder) {
  const Finished first = quern(endless_search + Arguments{"--time", "100ms", "--fresh"});
  const Big count = saved_count();
  const std::string listing = quern({"jobs"}).out;
  EXPECT_TRUE(mentions(listing, "stopped"));
  EXPECT_TRUE(mentions(listing, "quern near --phrase fig --words data/words.txt"));
  const Finished second =
      Process(Arguments{"env", "-C", "/"} + quern_command({"resume", listing.substr(0, 6), "--time", "50ms"})).wait();
  EXPECT_EQ(second.exit_code, 0) << second.err;
  EXPECT_TRUE(second.out.starts_with(first.out));
  EXPECT_GT(saved_count(), count);
  EXPECT_EQ(lines_of(quern({"jobs"}).out).size(), 1);
}

TEST(Unattended, AJobIsItsContentsNotItsSpelling) {
  const Arguments job = {"near", "--phrase", "fig", "--device", "cpu", "--time", "20ms", "--words"};
  quern(job + Arguments{write_scratch("words", "oats\nrye\n")});
  EXPECT_TRUE(
      mentions(quern(job + Arguments{write_scratch("words", "oats\r\nrye"), "--slice", "5ms"}).err, "resuming"));
  write_scratch("words", "oats\nspelt\n");
  EXPECT_TRUE(mentions(quern({"resume"}).err, "no longer make job"));
  EXPECT_FALSE(mentions(quern(job + Arguments{scratch("words")}).err, "resuming"));
}

// If this fails, the enumeration order or a job's identity has changed, and users' checkpoints would be lost or
// misread.
TEST(Unattended, CheckpointsOfFormat1StillOpen) {
  std::filesystem::create_directories(scratch("state/quern"));
  std::filesystem::copy("tests/samples/jobs-1", scratch("state/quern/jobs"), std::filesystem::copy_options::recursive);
  const Arguments sentences = {"near",     "--phrase", "fig",      "--words", "tests/samples/words.txt",
                               "--within", "50",       "--all",    "--limit", "100000000",
                               "--seed",   "7",        "--device", "cpu"};
  for (const auto& [job, tested] :
       {std::pair(exhaustive("fig?d?{0,2}?l?{4}"), "50724336"), std::pair(sentences, "100000000")}) {
    const Finished resumed = quern(job);
    EXPECT_TRUE(mentions(resumed.err, "resuming"));
    expect_as_clean(resumed, quern(job), tested);
  }
}

TEST(Unattended, ShardsTogetherMakeOneRun) {
  const Arguments sentences = {"near",     "--phrase", "fig", "--words", "data/words.txt", "--limit",
                               "20000001", "--within", "52",  "--all",   "--device",       "cpu"};
  for (const Arguments& job : {exhaustive("?l?{0,5}"), sentences}) {
    std::string together;
    for (const char* shard : {"0/3", "1/3", "2/3"}) together += quern(job + Arguments{"--shard", shard}).out;
    EXPECT_GT(lines_of(together).size(), 20);
    EXPECT_EQ(sorted_lines(together), sorted_lines(quern(job).out));
  }
}

TEST(Unattended, AMixOfDevicesMakesOneRun) {
  const Finished mixed = quern(exhaustive("?l?{1,6}", "all,opencl") + Arguments{"--profile"});
  if (mentions(mixed.err, "is not available")) BACKEND_IS_ABSENT("opencl", mixed.err);
  expect_as_clean(mixed, quern(exhaustive("?l?{1,6}")), "321272406");
}

class Cluster : public testing::Test {
 protected:
  void SetUp() override {
    if (!is_installed("mpirun") || !exists(built("libquern-mpi.so"))) GTEST_SKIP() << "MPI is not installed";
  }

  // Each rank notes its process, so that a test can kill it. Ranks talk through shared memory.
  static Arguments on_three_ranks(const Arguments& job) {
    return Arguments{"mpirun",
                     "--allow-run-as-root",
                     "--oversubscribe",
                     "--bind-to",
                     "none",
                     "--mca",
                     "pml",
                     "ob1",
                     "--mca",
                     "btl",
                     "self,vader",
                     "-n",
                     "3",
                     "sh",
                     "-c",
                     "echo $$ >\"$0$OMPI_COMM_WORLD_RANK\"; exec \"$@\" --mpi",
                     scratch("rank")} +
           quern_command(job);
  }
};

TEST_F(Cluster, RanksTellEachOtherWhichSaltsAreSolved) {
  std::string targets, expected;
  for (int salt = 0; salt < 300; ++salt) {
    const std::string text = salt == 0 ? "zzzzzz" : "a",
                      target =
                          fmt::format("{}:{}", to_hex(Expression("md5").reference(text + std::to_string(salt))), salt);
    targets += target + "\n";
    expected += fmt::format("{}:{}\n", target, text);
  }
  // A rank that kept all the salts would hold its share for many minutes.
  const Finished run =
      Process(on_three_ranks({"find", "-m", "10", write_scratch("targets", targets), "?l?{1,6}", "--device", "cpu"}))
          .wait();
  EXPECT_EQ(sorted_lines(run.out), sorted_lines(expected)) << run.err;
}

TEST_F(Cluster, ThreeRanksMakeOneRun) {
  const Arguments job = exhaustive("?l?{1,6}");
  expect_as_clean(Process(on_three_ranks(job)).wait(), quern(job), "321272406");
}

TEST_F(Cluster, GoesOnAfterARankDied) {
  const Arguments job = exhaustive("?l?{1,6}");
  const Finished clean = quern(job);
  Process cluster(on_three_ranks(job + Arguments{"--checkpoint-every", "50ms", "--duty", "2%", "--slice", "2ms"}));
  ASSERT_TRUE(eventually([] { return saved_count() > 2000000; }));
  kill(std::stoi(read_file(scratch("rank2"))), SIGKILL);
  EXPECT_NE(cluster.wait().exit_code, 0);
  const Finished restarted = Process(on_three_ranks(job)).wait();
  EXPECT_TRUE(mentions(restarted.err, "resuming"));
  expect_as_clean(restarted, clean, "321272406");
}

TEST_F(Cluster, StopsAtItsGoalOrItsTime) {
  const Finished found =
      Process(on_three_ranks({"near", "--phrase", "quern", "?l?{1,9}", "--within", "0", "--device", "cpu"})).wait();
  EXPECT_EQ(found.exit_code, 0) << found.err;
  EXPECT_TRUE(lines_of(found.out).size() == 1 && found.out.ends_with("\tquern\n")) << found.out;
  const Finished timed = Process(on_three_ranks(endless_search + Arguments{"--time", "500ms"})).wait();
  EXPECT_EQ(timed.exit_code, 0) << timed.err;
  EXPECT_TRUE(mentions(timed.err, fmt::format(": {} tested", saved_count().get_str())));
}

TEST(Keys, ShowPauseResumeAndQuit) {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  ASSERT_TRUE(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
  Process process(Arguments{"env", "TERM=xterm"} + quern_command(endless_search), ptsname(terminal), true);
  const auto shows = [&](std::string_view keys, const std::string& text) {
    std::string screen;
    return write(terminal, keys.data(), keys.size()) >= 0 && eventually([&] {
             for (char c = 0; read(terminal, &c, 1) == 1;) screen += c;
             return std::regex_search(screen, std::regex(text));
           });
  };
  EXPECT_TRUE(shows("", "next in ~"));
  EXPECT_TRUE(shows("p", "paused: "));
  EXPECT_TRUE(shows("s", "\\[Kpaused: "));  // a line that stays
  EXPECT_TRUE(shows("r", "\r[0-9]"));
  EXPECT_TRUE(shows("q", "interrupted after"));
  EXPECT_EQ(process.wait().exit_code, 2);
  close(terminal);
}

TEST(Queue, RunsLinesInOrderAndCommentsOutBadOnes) {
  const Path queue =
      write_scratch("queue",
                    "\xef\xbb\xbf# tonight\r\nlist 'a b'\r\n\r\nlist ?x\r\nlist \"open\r\nlist a >out\r\n"
                    "near --phrase fig ?d --within 0 --device cpu\r\nlist $HOME # no shell");
  const Finished run = quern({"queue", queue});
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_EQ(run.out, "a b\n$HOME\n");
  const std::vector<std::string> left = lines_of(read_file(queue));
  ASSERT_EQ(left.size(), 5);
  EXPECT_EQ(left[0], "\xef\xbb\xbf# tonight");
  EXPECT_TRUE(mentions(left[2], "# list ?x  # failed: pattern '?x': ?x is not a set"));
  EXPECT_TRUE(mentions(left[3], "quote is not closed"));
  EXPECT_TRUE(mentions(left[4], "no shell runs this line"));
}

TEST(Queue, FollowsEditsAndKeepsAnInterruptedLine) {
  const std::string slow = "near --phrase fig --words data/words.txt --device cpu --time ";
  const Path queue = write_scratch("queue", slow + "2s\nlist dropped\n");
  Process process(quern_command({"queue", queue}));
  ASSERT_TRUE(eventually([&] { return !process.out().empty(); }));
  write_scratch("queue", "list added\n" + slow + "2s\n" + slow + "1d\nlist last\n");
  EXPECT_TRUE(mentions(quern({"queue", queue}).err, "already running"));
  ASSERT_TRUE(
      eventually([&] { return bool(mentions(process.out(), "added\n")) && !process.out().ends_with("added\n"); }));
  process.signal(SIGTERM);
  const Finished run = process.wait();
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_FALSE(mentions(run.out, "dropped"));
  EXPECT_EQ(read_file(queue), slow + "1d\nlist last\n");
}

}  // namespace
}  // namespace quern::test
