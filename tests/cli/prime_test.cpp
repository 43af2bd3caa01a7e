// `quern prime`, as users run it.
#include <csignal>
#include <nlohmann/json.hpp>
#include <regex>

#include "runner/job_store.h"
#include "support/harness.h"

namespace quern::test {
namespace {

using namespace runner;

std::vector<nlohmann::json> prime_events(const Finished& run) {
  std::vector<nlohmann::json> events;
  for (const std::string& line : lines_of(run.out)) events.push_back(nlohmann::json::parse(line));
  return events;
}

std::optional<Checkpoint> prime_checkpoint(const Path& folder = scratch("state/quern/jobs")) {
  const std::vector<SavedJob> jobs = saved_jobs(folder);
  return jobs.empty() ? std::nullopt : jobs.back().checkpoint;
}

// Its first 24 squarings take no time, and each later one about a tenth of a second.
TEST(PrimeCommand, IsNotPacedByItsFirstShortResidues) {
  const Finished run = quern({"prime", "20996011", "--device", "cpu", "--proof", "0", "--time", "100ms", "--json"});
  EXPECT_EQ(run.exit_code, 4);
  EXPECT_LT(prime_events(run).back()["iteration"], 40);
}

TEST(PrimeCommand, PrintsAndKeepsAGimpsResultLine) {
  const Finished composite = quern({"prime", "523"});
  EXPECT_EQ(composite.exit_code, 0);
  EXPECT_TRUE(mentions(composite.err, "2^523-1 is not prime"));
  const nlohmann::json line = nlohmann::json::parse(composite.out);
  EXPECT_EQ(line["status"], "C");
  EXPECT_EQ(line["exponent"], 523);
  EXPECT_EQ(line["worktype"], "PRP-3");
  EXPECT_EQ(line["res64"], "d749c83a364c1462");
  EXPECT_EQ(line["residue-type"], 1);
  EXPECT_EQ(line["errors"]["gerbicz"], 0);
  EXPECT_EQ(line["program"]["name"], "quern");
  EXPECT_TRUE(std::regex_match(line["res2048"].get<std::string>(), std::regex("0{381}[0-9a-f]{115}d749c83a364c1462")));
  EXPECT_TRUE(std::regex_match(line["timestamp"].get<std::string>(), std::regex(R"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)")));
  EXPECT_EQ(read_file(scratch("data/quern/results.txt")), composite.out);

  const auto events = prime_events(quern({"prime", "9941", "--ll", "--json", "--dir", scratch("a \"b\"")}));
  ASSERT_EQ(events.size(), 2);
  EXPECT_EQ(events[0]["event"], "result");
  EXPECT_EQ(events[0]["status"], "P");
  EXPECT_EQ(events[0]["worktype"], "LL");
  EXPECT_EQ(events[0]["error-code"], "00000000");
  EXPECT_EQ(events[1]["status"], "finished");
  EXPECT_EQ(events[1]["tested"], "9939");
  EXPECT_EQ(nlohmann::json::parse(read_file(scratch("a \"b\"/results.txt")))["exponent"], 9941);
  EXPECT_FALSE(prime_checkpoint() || prime_checkpoint(scratch("a \"b\"")));
}

TEST(PrimeCommand, StopsAtAnIteration) {
  const auto events = prime_events(quern({"prime", "22679", "--iterations", "1000", "--json", "--device", "cpu"}));
  EXPECT_EQ(events.at(0), nlohmann::json::parse(
                              R"({"event":"residue","exponent":22679,"iteration":1000,"res64":"9434bf04e9dd6590"})"));
  for (const char* spelling : {"22679", "M22679", "2^22679-1", "22,679", " 22679\r"})
    EXPECT_EQ(quern({"prime", spelling, "--iterations=100", "--ll", "--device", "cpu"}).out, "27f79b322b31fda9\n");
  EXPECT_EQ(quern({"prime", "127", "--iterations", "0"}).out, "0000000000000003\n");
}

TEST(PrimeCommand, PrintsAndKeepsTheResultOfPm1) {
  const auto events = prime_events(quern({"prime", "569", "--pm1", "--b1", "9", "--b2", "6.77e2", "--json"}));
  ASSERT_EQ(events.size(), 2);
  nlohmann::json line = nlohmann::json::parse(read_file(scratch("data/quern/results.txt")));
  EXPECT_EQ(line["worktype"], "P-1");
  EXPECT_EQ(line["status"], "F");
  EXPECT_EQ(line["b2"], 677);
  EXPECT_TRUE(mentions(line["factors"].dump(), "\"55470673\""));
  line["event"] = "result";
  EXPECT_EQ(events[0], line);
}

TEST(PrimeCommand, SaysWhatIsWrongWithItsArguments) {
  for (const auto& [arguments, cause] : std::vector<std::pair<Arguments, std::string>>{
           {{"10001"}, "not prime, so neither is 2^10001-1: it is a multiple of 2^73-1"},
           {{"1"}, "from 2 to 1000000000"},
           {{"1000000007"}, "from 2 to 1000000000"},
           {{"18446744073709551629"}, "from 2 to 1000000000"},
           {{"12,7"}, "not an exponent"},
           {{""}, "not an exponent"},
           {{"127", "--iterations", "128"}, "only 127 iterations"},
           {{"127", "--ll", "--inject-fault", "126"}, "only 125 iterations"},
           {{"100003", "--length", "1024"}, "does not suit"},
           {{"11", "--factors", "23,23"}, "23 is not a factor of (2^11-1)/23"},
           {{"11", "--factors", "23,x"}, "'x' is not a factor"},
           {{"2", "--wagstaff"}, "from 3 to"},
           {{"127", "--wagstaff", "--ll"}, "--wagstaff does not apply"},
           {{"127", "--wagstaff", "--proof", "2"}, "has a proof"},
           {{"127", "--proof", "9"}, "whose highest is 4"},
           {{"127", "--b1", "100"}, "--b1 does not apply"},
           {{"work", "--ll"}, "--ll does not apply"},
           {{"verify"}, "needs a proof"},
           {{"verify", scratch("absent")}, "cannot open"},
           {{"127", "--shard", "0/2"}, "--shard does not apply"},
           {{"127", "--dir", write_scratch("file", "")}, "cannot make"}}) {
    const Finished run = quern(Arguments{"prime"} + arguments);
    EXPECT_EQ(run.exit_code, 255);
    EXPECT_TRUE(mentions(run.err, cause));
  }
}

TEST(PrimeCommand, GoesOnAfterSignalsKillsAndADamagedCheckpoint) {
  const Arguments job = {"prime", "100003", "--device", "cpu", "--checkpoint-every", "100ms", "--status-every", "50ms"};
  Big reached = 0;
  for (const int number : {SIGKILL, SIGTERM}) {
    Process process(quern_command(job));
    ASSERT_TRUE(eventually([&] { return prime_checkpoint().value_or(Checkpoint{}).done.size() > reached + 2000; }));
    process.signal(number);
    const Finished run = process.wait();
    EXPECT_EQ(run.exit_code, number == SIGKILL ? -SIGKILL : 2);
    EXPECT_TRUE(std::regex_search(run.err,
                                  std::regex(R"(iteration \d+, [\d.]+%, [\d.]+ us each, res64 [0-9a-f]{16}, .* left)")))
        << run.err;
    reached = prime_checkpoint().value().done.size();
  }
  const double seconds = prime_checkpoint().value().seconds;
  const Finished timed = quern({"resume", "--time", "200ms", "--json"});
  EXPECT_EQ(timed.exit_code, 4);
  EXPECT_GT(prime_events(timed).back()["seconds"], seconds + 0.19);
  EXPECT_GT(prime_events(timed).back()["iteration"], reached.get_ui());

  replace_file(scratch("state/quern/jobs") / saved_jobs(scratch("state/quern/jobs")).at(0).id / "checkpoint", "");
  const Finished last = quern(job);
  EXPECT_TRUE(mentions(last.err, "going on from the one before"));
  EXPECT_TRUE(mentions(last.out, R"("res64":"1cf45e9503c71fd6")"));
  EXPECT_TRUE(mentions(last.out, R"("gerbicz":0)"));
  EXPECT_FALSE(prime_checkpoint());
}

// The PRP sample holds a flipped bit that no check has seen yet.
TEST(PrimeCommand, ReleasedCheckpointsResume) {
  std::filesystem::copy("tests/samples/prime-jobs-1", scratch("jobs"), std::filesystem::copy_options::recursive);
  for (const auto& [kind, errors] : {std::pair("--json", R"("gerbicz":1)"), {"--ll", R"("jacobi":0)"}}) {
    const Finished run = quern({"prime", "11213", kind, "--dir", scratch("jobs")});
    EXPECT_TRUE(mentions(run.err, "resuming job"));
    EXPECT_TRUE(mentions(run.out, R"("status":"P")"));
    EXPECT_TRUE(mentions(run.out, errors));
  }
}

class PrimeOnGpu : public EveryBackend {
 protected:
  Finished prime(const Arguments& arguments) const {
    return quern(Arguments{"prime", "--device", GetParam()} + arguments);
  }
};

INSTANTIATE_TEST_SUITE_P(On, PrimeOnGpu, testing::Values("opencl", "cuda"),
                         [](const auto& kind) { return kind.param; });

TEST_P(PrimeOnGpu, RepairsAFaultAndOutgrowsAShortTransform) {
  const Finished run = prime({"23209", "--length", "1024", "--inject-fault", "23100", "--profile"});
  EXPECT_TRUE(mentions(run.err, "with 1152 words"));
  EXPECT_TRUE(mentions(run.err, "Gerbicz check failed"));
  EXPECT_TRUE(std::regex_search(run.err, std::regex(R"(, carry +\d+\.\d%)"))) << run.err;
  EXPECT_TRUE(mentions(run.out, R"("status":"P")"));
  EXPECT_TRUE(mentions(run.out, R"("fft-length":1152)"));
}

TEST_P(PrimeOnGpu, GoesOnFromWhatAnotherDeviceSaved) {
  for (const char* kind : {"--quiet", "--ll"}) {
    const Arguments job = {"23209", kind, "--iterations", "6000"};
    const Arguments briefly = {"--time", "1ms", "--slice", "1ms", "--checkpoint-every", "4ms"};
    EXPECT_EQ(quern(Arguments{"prime", "--device", "cpu"} + job + briefly).exit_code, 4);
    EXPECT_EQ(prime(job + briefly).exit_code, 4);
    EXPECT_GT(prime_checkpoint().value().done.size(), 1);
    const Finished mixed = prime(job);
    EXPECT_FALSE(mentions(mixed.err, "warning"));
    EXPECT_EQ(mixed.out.size(), 17);
    EXPECT_EQ(mixed.out, quern(Arguments{"prime", "--device", "cpu"} + job).out);
  }
  EXPECT_TRUE(mentions(prime({"136279841", "--max-memory", "100M"}).err, "may have only 100"));
}

TEST_P(PrimeOnGpu, RepairsFaultsAtBothEndsOfALargeRun) {
  if (!device->info().is_gpu) GTEST_SKIP() << "this needs a real GPU";
  for (const char* at : {"1", "2000"}) {
    const Finished run = prime({"1257787", "--iterations", "2000", "--inject-fault", at});
    EXPECT_TRUE(mentions(run.err, "Gerbicz check failed"));
    EXPECT_EQ(run.out, "46c7ab6803e1a365\n");
  }
}

}  // namespace
}  // namespace quern::test
