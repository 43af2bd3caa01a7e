// Work lines, and `prime work` in a folder that it shares.
#include <csignal>
#include <nlohmann/json.hpp>
#include <random>
#include <regex>
#include <thread>

#include "base/gcrypt.h"
#include "gimps/work_line.h"
#include "support/prime_data.h"

namespace quern::test {
namespace {

const std::string work_id = "0123456789ABCDEF0123456789ABCDEF";

Arguments work_command(const Arguments& more = {}) {
  return quern_command(Arguments{"prime", "work", "--device", "cpu", "--dir", scratch("")} + more);
}

Finished do_work(const Arguments& more = {}) { return Process(work_command(more)).wait(); }
bool is_in_scratch(const std::string& name) { return std::filesystem::exists(scratch(name)); }

std::vector<nlohmann::json> work_results(const std::string& name = "results.txt") {
  std::vector<nlohmann::json> results;
  if (is_in_scratch(name))
    for (const std::string& line : lines_of(read_file(scratch(name)))) results.push_back(nlohmann::json::parse(line));
  return results;
}

std::string summary_of_results(const std::string& name = "results.txt") {
  std::string text;
  for (const nlohmann::json& result : work_results(name))
    text += fmt::format("{} {} {}; ", result.value("exponent", result.value("n", 0)),
                        result["worktype"].get<std::string>(), result.value("status", "-"));
  return text;
}

std::string summary_of_line(const std::string& text) {
  const gimps::WorkLine line = gimps::parse_work_line(text).value();
  return fmt::format("{} {} id={:.4} type={} bits={} saved={} b={},{}",
                     std::array{"prp", "ll", "pm1", "cert", "tf"}[size_t(line.kind)], line.number.name(), line.id,
                     line.residue_type, line.trial_bits.value_or(-1), line.tests_saved, line.b1.value_or(0),
                     line.b2.value_or(0));
}

const std::vector<std::pair<std::string, std::string>> good_work_lines = {
    {"PRP=" + work_id + ",1,2,136279841,-1,78,0", "prp 2^136279841-1 id=0123 type=1 bits=78 saved=0 b=0,0"},
    {"PRPDC=n/a,1,2,100003,-1,60,1.3,3,4", "prp 2^100003-1 id= type=4 bits=60 saved=1.3 b=0,0"},
    {"PRP=1,2,2699,-1,99,0,3,5,\"5399,307687\"", "prp (2^2699-1)/5399/307687 id= type=5 bits=99 saved=0 b=0,0"},
    {"PRP=0,1,2,10501,+1,\"3\"", "prp (2^10501+1)/3 id= type=5 bits=-1 saved=0 b=0,0"},
    {" prp = 127 # mine", "prp 2^127-1 id= type=1 bits=-1 saved=0 b=0,0"},
    {"PRP=" + std::string(32, '7') + ",FFT2=7680K,1, 2, 127, -1", "prp 2^127-1 id=7777 type=1 bits=-1 saved=0 b=0,0"},
    {"DoubleCheck=N/A,86243,60,1", "ll 2^86243-1 id= type=5 bits=60 saved=0 b=0,0"},
    {"Test=86243,60,0", "ll 2^86243-1 id= type=5 bits=60 saved=2 b=0,0"},
    {"Pfactor=N/A,1,2,86001449,-1,75,1.3", "pm1 2^86001449-1 id= type=5 bits=75 saved=1.3 b=0,0"},
    {"Pfactor=86001449,75,0", "pm1 2^86001449-1 id= type=5 bits=75 saved=2 b=0,0"},
    {"B1=500000,B2=15000000;PFactor=86001449", "pm1 2^86001449-1 id= type=5 bits=-1 saved=1 b=500000,15000000"},
    {"Pminus1=1,2,11,-1,1e4,260000,75,20000,\"23\"", "pm1 (2^11-1)/23 id= type=5 bits=75 saved=1 b=10000,260000"},
    {"Factor=" + work_id + ",4294967291,70,71", "tf 2^4294967291-1 id=0123 type=5 bits=-1 saved=0 b=0,0"},
    {"CERT=" + work_id + ",1,2,100003,-1,391", "cert 2^100003-1 id=0123 type=5 bits=-1 saved=0 b=0,0"}};

TEST(PrimeWorkLine, EverySpellingIsRead) {
  for (const auto& [text, summary] : good_work_lines) EXPECT_EQ(summary_of_line(text), summary);
  for (const char* comment : {"", "  ", "# PRP=11", ";x", "[Worker #1]"}) EXPECT_FALSE(gimps::parse_work_line(comment));
  EXPECT_EQ(gimps::parse_work_line("PRP=N/A,1,2,127,-1,60,1.3,3,1")->text_after_pm1, "PRP=N/A,1,2,127,-1,60,0,3,1");
  EXPECT_EQ(gimps::parse_work_line("Test=127,60,0")->text_after_pm1, "Test=127,60,1");
}

TEST(PrimeWorkLine, ABadOneSaysWhy) {
  for (const auto& [text, cause] :
       std::vector<std::pair<std::string, std::string>>{{"Factor=N/A,86000063,36,36", "nothing to do"},
                                                        {"Factor=86000063,70,96", "up to 2^95"},
                                                        {"ECM2=1,2,1277,-1,50000", "no ECM"},
                                                        {"Advanced=11", "keyword 'Advanced'"},
                                                        {"hello", "not a work line"},
                                                        {"PRP=", "not an exponent"},
                                                        {"PRP=1,2,127", "ends before c"},
                                                        {"PRP=3,2,127,-1", "only 1,2,p,-1"},
                                                        {"PRP=1,2,127,1", "multiple of 3"},
                                                        {"PRP=1,2,127,-1,60,0,5,1", "base 3"},
                                                        {"PRP=1,2,127,-1,60,0,3,6", "residue type 6"},
                                                        {"PRP=1,2,127,-1,60,0,3,1,9", "field too many"},
                                                        {"PRP=1,2,127,-1,nan,0", "not a value"},
                                                        {"PRP=1,2,11,-1,\"47\"", "47 is not a factor"},
                                                        {"PRP=1,2,11,-1,\"23,89\"", "nothing is left"},
                                                        {"PRP=1,2,11,-1,\"23", "double quotes"},
                                                        {"Pfactor=1,2,127,1,60,1,\"3\"", "only the PRP test"},
                                                        {"Cert=1,2,127,-1,0", "count of squarings"}})
    EXPECT_TRUE(mentions(error_of([&text = text] { gimps::parse_work_line(text); }), cause));
}

TEST(PrimeWorkLine, AChangedOneIsReadOrRefused) {
  std::mt19937 random(9);
  size_t read = 0, refused = 0;
  for (int round = 0; round < 20000; ++round) {
    std::string text = good_work_lines[random() % good_work_lines.size()].first;
    text.replace(random() % text.size(), random() % 4, random() % 3, "019,,\"=;#-+. e\xff"[random() % 15]);
    try {
      const std::optional<gimps::WorkLine> line = gimps::parse_work_line(text);
      read += size_t(line.has_value());
      if (!line || line->kind == gimps::WorkKind::pm1 || line->tests_saved == 0) continue;
      const gimps::WorkLine after = gimps::parse_work_line(line->text_after_pm1).value();
      EXPECT_TRUE(after.asks_the_same_as(*line) && after.tests_saved == 0) << text;
    } catch (const BadLine&) {
      ++refused;
    }
  }
  EXPECT_GT(std::min(read, refused), 2000);
}

TEST(PrimeWork, DoesEveryKindOfLineAndCommentsOutTheRest) {
  write_scratch("M127.cert", '\5' + Bytes(15, '\0'));
  write_scratch("worktodo.txt",
                "[Worker #1]\nPRP=N/A,1,2,10001,-1\nPRPDC=" + work_id +
                    ",1,2,9949,-1,60,0,3,4\nFactor=N/A,86000063,35,36\nDoubleCheck=N/A,521,60,1\n"
                    "PRP=1,2,1063,-1,\"1485761479\"\nPRP=1,2,101,1,\"3\"\nPminus1=1,2,569,-1,9,677\n"
                    "Pminus1=1,2,569,-1,9,677,\"7\"\nCert=1,2,127,-1,3\nCert=1,2,131,-1,3\n"
                    "B1=9,B2=677;PRP=1,2,569,-1,20,1\nB1=5,B2=5;Test=607,20,0\nPfactor=1,2,1277,-1,20,1\n");
  write_scratch("worktodo.add", "PRP=4423");
  const Finished run = do_work({"--user", "a \"b\\", "--computer", "Zoë", "--json"});
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_EQ(summary_of_results(),
            "127 Cert -; 9949 PRP-3 C; 86000063 TF F; 521 LL P; 1063 PRP-3 P; 101 PRP-3 P; 569 P-1 F; 569 P-1 F; 607 "
            "P-1 NF; 607 LL P; "
            "1277 P-1 NF; 4423 PRP-3 P; ");
  const std::vector<nlohmann::json> results = work_results();
  ASSERT_EQ(results.size(), 12);
  Bytes digest = gcrypt_digest(gcrypt_algorithm("SHA3-256"), "\xe1\xf5\x05" + Bytes(13, '\0'));  // 5^8
  std::ranges::reverse(digest);
  EXPECT_EQ(results[0]["sha3-hash"], to_hex(digest));
  EXPECT_EQ(results[1]["aid"], work_id);
  EXPECT_EQ(results[1]["residue-type"], 4);
  EXPECT_EQ(results[1]["user"], "a \"b\\");
  EXPECT_EQ(results[1]["computer"], "Zoë");
  EXPECT_TRUE(mentions(results[6]["factors"].dump(), "\"55470673\""));
  EXPECT_EQ(results[11]["proof"]["md5"],
            to_hex(gcrypt_digest(gcrypt_algorithm("MD5"), read_file(scratch("proof/4423-3.proof")))));

  const std::vector<std::string> left = lines_of(read_file(scratch("worktodo.txt")));
  ASSERT_EQ(left.size(), 4);
  EXPECT_EQ(left[0], "[Worker #1]");
  EXPECT_TRUE(mentions(left[1], "# PRP=N/A,1,2,10001,-1  # the exponent 10001 is not prime"));
  EXPECT_TRUE(mentions(left[2], "7 is not a factor"));
  EXPECT_EQ(left[3], "Cert=1,2,131,-1,3");
  EXPECT_TRUE(mentions(run.err, "lack their input"));
  EXPECT_TRUE(mentions(run.err, "warning: a line has an assignment id"));
  EXPECT_TRUE(is_in_scratch("proof/86000063-35-36.tf"));
  for (const char* gone : {"M127.cert", "worktodo.add", "worktodo.txt.lck", "results.txt.lck"})
    EXPECT_FALSE(is_in_scratch(gone)) << gone;
  const std::vector<std::string> events = lines_of(run.out);
  ASSERT_EQ(events.size(), 13);
  EXPECT_EQ(nlohmann::json::parse(events[1])["event"], "result");
  EXPECT_EQ(nlohmann::json::parse(events.back())["status"], "finished");
}

TEST(PrimeWork, KeepsTheLevelsOfOneExponentApart) {
  write_scratch("worktodo.txt", "Factor=N/A,113,1,12\nFactor=113,12,14\nFactor=113,14\n");
  const Finished run = do_work();
  EXPECT_EQ(summary_of_results(), "113 TF F; 113 TF NF; 113 TF F; ");
  EXPECT_EQ(work_results().at(2)["bithi"], 16);
  EXPECT_EQ(read_file(scratch("worktodo.txt")), "");
  for (const std::string& line : lines_of(run.err))
    EXPECT_TRUE(std::regex_match(line.substr(0, 20), std::regex(R"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d )"))) << line;
}

TEST(PrimeWork, ALineWaitsForItsInput) {
  write_scratch("worktodo.txt", "Cert=1,2,127,-1,3\nTest=127\n");
  write_scratch("M127.cert", "\5");
  Process process(work_command({"--wait"}));
  ASSERT_TRUE(eventually([&] { return !process.out().empty(); }));
  replace_file(scratch("M127.cert"), '\5' + Bytes(15, '\0'));
  ASSERT_TRUE(eventually([&] { return lines_of(process.out()).size() == 2; }));
  EXPECT_EQ(summary_of_results(), "127 LL P; 127 Cert -; ");
}

TEST(PrimeWork, ShiftsEachLucasLehmerTestAtRandom) {
  write_scratch("worktodo.txt", "DoubleCheck=2207\nDoubleCheck=2207\nDoubleCheck=2207\nDoubleCheck=2207\n");
  do_work();
  const Arguments by_itself = {"prime", "2207", "--ll", "--device", "cpu"};
  const nlohmann::json plain = nlohmann::json::parse(quern(by_itself).out);
  EXPECT_EQ(nlohmann::json::parse(quern(by_itself + Arguments{"--shift", "77"}).out)["shift-count"], 77);
  std::set<u64> shifts;
  for (const nlohmann::json& result : work_results()) {
    EXPECT_EQ(result["res64"], plain["res64"]);
    shifts.insert(result["shift-count"].get<u64>());
  }
  EXPECT_GT(shifts.size(), 1);
  EXPECT_FALSE(shifts.contains(0));
}

TEST(PrimeWork, ALineThatResumesKeepsItsShift) {
  for (const std::string shift : {"0", "1234"}) {
    const Arguments test = {"prime", "11213", "--ll", "--shift", shift, "--device", "cpu", "--dir", scratch("")};
    ASSERT_EQ(quern(test + Arguments{"--time", "5ms", "--slice", "1ms", "--duty", "10%"}).exit_code, 4);
    write_scratch("worktodo.txt", "Test=11213\n");
    EXPECT_TRUE(mentions(do_work().err, "resuming"));
    EXPECT_EQ(work_results().back()["shift-count"], std::stoi(shift));
  }
}

TEST(PrimeWork, StatusGivesEachLinesEndAndChangesNothing) {
  const std::string lines = "Factor=60009419,55,56\nFactor=60009419,56,57\nPRP=10\nCert=1,2,127,-1,3\n# no line\n";
  write_scratch("worktodo.txt", lines);
  ASSERT_EQ(do_work({"--time", "300ms", "--slice", "1ms", "--duty", "5%"}).exit_code, 4);
  write_scratch("worktodo.txt", lines);
  write_scratch("worktodo.add", "Test=1279\n");
  const Finished run = do_work({"--status", "--json"});
  std::vector<nlohmann::json> events;
  for (const std::string& line : lines_of(run.out)) events.push_back(nlohmann::json::parse(line));
  ASSERT_EQ(events.size(), 6) << run.out << run.err;
  EXPECT_EQ(events[0]["waits_for"], "M127.cert");
  const double done = events[1]["percent"].get<double>() / 100, first = events[1]["seconds_left"];
  EXPECT_GT(done, 0);
  EXPECT_NEAR(events[2]["seconds_left"].get<double>() / first, (3 - done) / (1 - done), 0.05);
  EXPECT_TRUE(mentions(events[3]["problem"], "not prime"));
  EXPECT_GE(events[4]["seconds_left"], events[2]["seconds_left"]);
  EXPECT_EQ(read_file(scratch("worktodo.txt")), lines);
  EXPECT_TRUE(is_in_scratch("worktodo.add") && !is_in_scratch("results.txt"));
}

// The GCD takes about a second, and the second line a millisecond.
TEST(PrimeWork, GoesOnWithTheNextLineDuringAGcd) {
  write_scratch("worktodo.txt", "Pminus1=1,2,4999999,-1,2,3\nTest=127\n");
  const Finished run = do_work();
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_EQ(summary_of_results(), "127 LL P; 4999999 P-1 NF; ");
  EXPECT_EQ(read_file(scratch("worktodo.txt")), "");
}

TEST(PrimeWork, KeepsALineThatIsStoppedDuringItsGcd) {
  const std::string line = "Pminus1=1,2,20996011,-1,2,2\n";
  write_scratch("worktodo.txt", line + "Test=127\n");
  Process process(work_command());
  ASSERT_TRUE(eventually([&] { return !process.out().empty(); }));
  process.signal(SIGTERM);
  EXPECT_EQ(process.wait().exit_code, 2);
  EXPECT_EQ(summary_of_results(), "127 LL P; ");
  EXPECT_EQ(read_file(scratch("worktodo.txt")), line);
}

TEST(PrimeWork, ReadsFilesAsPeopleSaveThem) {
  const std::string lines = "PRP=N/A,1,2,127,-1\r\n\r\nTest=11";
  for (const Bytes& file : {lines, "\xef\xbb\xbf" + lines, "\xff\xfe" + to_utf16le(lines)}) {
    std::filesystem::remove(scratch("results.txt"));
    write_scratch("worktodo.txt", file);
    do_work();
    EXPECT_EQ(summary_of_results(), "127 PRP-3 P; 11 LL C; ");
    EXPECT_EQ(read_file(scratch("worktodo.txt")), "\r\n");
  }
}

TEST(PrimeWork, NamesTheFileThatItLacksOrWaitsForIt) {
  const Finished run = do_work();
  EXPECT_EQ(run.exit_code, 255);
  EXPECT_TRUE(mentions(run.err, scratch("worktodo.txt")));
  EXPECT_EQ(do_work({"--wait", "--time", "100ms"}).exit_code, 4);

  Process waiting(work_command({"--wait"}));
  replace_file(scratch("worktodo.add"), "Test=127\n");
  ASSERT_TRUE(eventually([&] { return !waiting.out().empty(); }));
  replace_file(scratch("worktodo.add"), "Test=11\n");
  ASSERT_TRUE(eventually([&] { return lines_of(waiting.out()).size() == 2; }));
  waiting.signal(SIGTERM);
  EXPECT_EQ(waiting.wait().exit_code, 2);
  EXPECT_EQ(summary_of_results(), "127 LL P; 11 LL C; ");
}

TEST(PrimeWork, WaitsForALockUnlessItIsOld) {
  write_scratch("worktodo.txt", "Test=127\n");
  const Path lock = write_scratch("worktodo.txt.lck", "");
  const Finished blocked = do_work({"--time", "700ms"});
  EXPECT_EQ(blocked.exit_code, 4);
  EXPECT_TRUE(mentions(blocked.err, "waiting for the lock " + lock.string()));
  EXPECT_EQ(summary_of_results(), "");

  std::filesystem::last_write_time(lock, std::filesystem::last_write_time(lock) - std::chrono::minutes(61));
  EXPECT_TRUE(mentions(do_work().err, "warning: the lock " + lock.string()));
  EXPECT_EQ(summary_of_results(), "127 LL P; ");
}

TEST(PrimeWork, HoldsNoLockWhileItWaitsForThatOfAnAddition) {
  write_scratch("worktodo-0.txt", "Test=11\n");
  write_scratch("worktodo.add", "Test=11\nTest=127\n");
  const Path lock = write_scratch("worktodo.add.lck", "");
  Process process(work_command());
  ASSERT_TRUE(
      eventually([] { return is_in_scratch(".quern/worktodo.add.lock") && !is_in_scratch("worktodo-0.txt.lck"); }));
  EXPECT_TRUE(is_in_scratch("worktodo.add"));
  std::filesystem::remove(lock);
  EXPECT_EQ(process.wait().exit_code, 0);
  EXPECT_EQ(summary_of_results("results-0.txt"), "11 LL C; 127 LL P; ");
}

// Locks hold it at each step, so that the kill falls there.
TEST(PrimeWork, AResultIsWrittenOnceAfterACrashAtEachStep) {
  for (const bool was_written : {false, true}) {
    std::filesystem::remove(scratch("results.txt"));
    write_scratch("worktodo.txt", "PRP=4423\n");
    write_scratch("results.txt.lck", "");
    Process process(work_command());
    ASSERT_TRUE(eventually([] { return is_in_scratch(".quern/4423.receipt"); }));
    EXPECT_FALSE(is_in_scratch("proof/4423-3.proof")) << "the server wants the result first";
    write_scratch("worktodo.txt.lck", "");
    write_scratch("worktodo.txt", "Test=11\nPRP=N/A,1,2,4423,-1,99,0\n");  // as AutoPrimeNet spells it
    if (was_written) std::filesystem::remove(scratch("results.txt.lck"));
    ASSERT_TRUE(!was_written || eventually([] { return is_in_scratch("proof/4423-3.proof"); }));
    process.signal(SIGKILL);
    process.wait();
    for (const char* lock : {"results.txt.lck", "worktodo.txt.lck"}) std::filesystem::remove(scratch(lock));
    EXPECT_EQ(do_work().exit_code, 0);
    EXPECT_EQ(summary_of_results(), "4423 PRP-3 P; 11 LL C; ");
    EXPECT_TRUE(std::filesystem::remove(scratch("proof/4423-3.proof")));
  }
}

TEST(PrimeWork, ProcessesShareAFolderAndMayBeKilledAnywhere) {
  std::string lines;
  std::multiset<u64> expected, found;
  for (Big p = 1009; expected.size() < 30; mpz_nextprime(p.get_mpz_t(), p.get_mpz_t()))
    lines += fmt::format("PRP={}\n", *expected.insert(p.get_ui()));
  write_scratch("worktodo.txt", lines);
  std::mt19937 random(9);
  for (int round = 0; round < 15; ++round) {
    Process one(work_command()), other(work_command());
    std::this_thread::sleep_for(std::chrono::microseconds(5'000 + random() % 40'000));
    for (Process* process : {&one, &other}) process->signal(SIGKILL);
    for (Process* process : {&one, &other}) EXPECT_FALSE(mentions(process->wait().err, "quern:"));
  }
  EXPECT_EQ(do_work().exit_code, 0);
  for (const nlohmann::json& result : work_results()) found.insert(result["exponent"].get<u64>());
  EXPECT_EQ(found, expected);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch("proof")), {}), 30);
  EXPECT_FALSE(is_in_scratch("worktodo.txt.lck") || is_in_scratch("results.txt.lck"));
}

TEST(PrimeWork, AReleasedReceiptIsDelivered) {
  std::filesystem::create_directory(scratch(".quern"));
  std::filesystem::copy("tests/samples/prime-receipt-1", scratch(".quern/607.receipt"));
  write_scratch("worktodo.txt", "Test=607,20,0\n");
  do_work();
  EXPECT_EQ(summary_of_results(), "607 P-1 NF; 607 LL P; ");
}

TEST(PrimeWork, ShowsProgressAsPrpllDoesAndTakesAnIdThatComesLate) {
  std::filesystem::create_directory(scratch("23209"));
  write_scratch("23209/23209-1.prp", "OWL PRP 13 and PRPLL's own residue");
  write_scratch("worktodo-0.txt", "PRP=23209\n");
  write_scratch("worktodo-1.txt", "Test=127\n");
  Process process(
      work_command({"--status-every", "10ms", "--checkpoint-every", "40ms", "--slice", "5ms", "--duty", "50%"}));
  Path progress;
  ASSERT_TRUE(eventually([&] {
    for (const Path& file : std::filesystem::directory_iterator(scratch("23209")))
      if (file.extension() == ".prp" && file.filename() != "23209-1.prp") progress = file;
    return !progress.empty();
  }));
  process.signal(SIGSTOP);
  const std::string line = lines_of(read_file(progress)).at(0);
  replace_file(scratch("worktodo-0.txt"), "PRP=" + work_id + ",1,2,23209,-1,99,0\n");
  process.signal(SIGCONT);
  std::smatch parts;
  ASSERT_TRUE(std::regex_match(
      line, parts,
      std::regex(R"(OWL PRP 13 N=1\*2\^23209-1 k=(\d+) block=\d+ res64=([0-9a-f]{16}) err=0 time=[\d.]+)")))
      << line;
  EXPECT_EQ(progress.filename(), "23209-" + parts.str(1) + ".prp");
  EXPECT_EQ(quern({"prime", "23209", "--device", "cpu", "--iterations", parts[1]}).out, parts.str(2) + '\n');
  EXPECT_EQ(process.wait().exit_code, 0);
  EXPECT_EQ(work_results("results-0.txt").at(0)["aid"], work_id);
  EXPECT_EQ(summary_of_results("results-1.txt"), "127 LL P; ");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch("23209")), {}), 1);
}

class PrimeWorkOnGpu : public EveryBackend {};

INSTANTIATE_TEST_SUITE_P(On, PrimeWorkOnGpu, testing::Values("opencl", "cuda"),
                         [](const auto& kind) { return kind.param; });

TEST_P(PrimeWorkOnGpu, EachDeviceTakesItsOwnLine) {
  const bool is_real = device->info().is_gpu;
  write_scratch("worktodo.txt", is_real ? "PRP=21701\nPRP=23209\n" : "PRP=9941\nPRP=11213\n");
  const Finished run = do_work({"--device", GetParam() + ":0,cpu"});
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_TRUE(mentions(run.err, "cpu: worktodo.txt: PRP="));
  EXPECT_TRUE(mentions(run.err, GetParam() + ":0: worktodo.txt: PRP="));
  ASSERT_EQ(work_results().size(), 2);
  for (const nlohmann::json& result : work_results()) EXPECT_TRUE(result["status"] == "P" && result.contains("proof"));
}

}  // namespace
}  // namespace quern::test
