// The command as scripts see it: output, JSON and exit codes.
#include <cmath>
#include <nlohmann/json.hpp>
#include <random>
#include <set>

#include "base/gcrypt.h"
#include "base/text.h"
#include "cli/shell_words.h"
#include "support/harness.h"

namespace quern::test {
namespace {

using nlohmann::json;

const std::string challenge = "I would much rather hear more about your whittling project";
const Arguments near_fig = {"near", "--phrase", "fig", "--device", "cpu"};

std::vector<json> events_of(const Finished& run) {
  std::vector<json> events;
  for (const std::string& line : lines_of(run.out)) events.push_back(json::parse(line));
  return events;
}

TEST(Cli, ScoresEveryPublishedEntry) {
  NEEDS_SHARED_DATA();
  const auto entries = lines_of(read_file(shared("data/contest/engineyard-entries.tsv")));
  ASSERT_GE(entries.size(), 7);
  for (const std::string& line : entries) {
    const Finished run = quern({"near", "--phrase", challenge, "--words", shared("data/contest/engineyard-words.txt"),
                                "--score", std::string(split(line, '\t').at(2))});
    EXPECT_EQ(run.out, line + "\n");
    EXPECT_EQ(run.exit_code, 0) << run.err;
  }
  const auto sentences = lines_of(read_file(shared("data/contest/long-words-sha1.tsv")));
  ASSERT_GE(sentences.size(), 20);
  for (const std::string& line : sentences) {
    const std::string digest(split(line, '\t').at(0)), sentence(split(line, '\t').at(1));
    EXPECT_EQ(quern({"hash", "-m", "sha1", sentence}).out, digest + "\n");
    const Finished run =
        quern({"near", "--target", digest, "--words", shared("data/contest/long-words.txt"), "--score", sentence});
    EXPECT_EQ(run.out, "0\t" + line + "\n");
    EXPECT_EQ(run.exit_code, 0) << run.err;
  }
}

TEST(Cli, ScoresTheWinnerAndChecksItsForm) {
  const std::string winner = "BuGS bugs bUgs BUGs BLAnK BlAnK blANK BlaNK BuGS BUgS buGS bugS FkCjV";
  const Arguments score = {"near", "--phrase", challenge, "--score", winner};
  EXPECT_EQ(quern(score).out, "30\t1b0944b7c368684710913c1368d0888281f2d981\t" + winner + "\n");
  EXPECT_EQ(quern(score + Arguments{"--words", write_scratch("words", "bugs\nblank\n")}).exit_code, 0);
  const Finished refused = quern(score + Arguments{"--words", "data/words.txt", "--json"});
  EXPECT_EQ(refused.exit_code, 1);
  EXPECT_EQ(events_of(refused).at(0)["distance"], 30);
  EXPECT_TRUE(mentions(refused.err, "'BuGS' is not in the dictionary"));
}

void expect_honest_counter(const std::string& device, const std::string& limit) {
  const Finished run = quern({"near", "--phrase", challenge, "--words", "data/words.txt", "--within", "52", "--all",
                              "--json", "--limit", limit, "--device", device});
  if (mentions(run.err, "is not available")) BACKEND_IS_ABSENT(device, run.err);
  ASSERT_EQ(run.exit_code, 0) << run.err;
  const Bytes target = gcrypt_digest(gcrypt_algorithm("sha1"), challenge);
  std::set<std::string> hits;
  const std::vector<json> events = events_of(run);
  for (const json& event : events) {
    if (event["event"] != "hit") continue;
    const std::string text = event["text"];
    ASSERT_TRUE(hits.insert(text).second) << text;
    const Big difference = Big(to_hex(gcrypt_digest(gcrypt_algorithm("sha1"), text)), 16) ^ Big(to_hex(target), 16);
    ASSERT_EQ(event["distance"], mpz_popcount(difference.get_mpz_t()));
    ASSERT_LE(event["distance"], 52);
  }
  EXPECT_EQ(events.back()["tested"], limit);
  Big ways = 0, choose;
  for (unsigned k = 0; k <= 52; ++k, ways += choose) mpz_bin_uiui(choose.get_mpz_t(), 160, k);
  const double expected = std::stod(limit) * std::ldexp(ways.get_d(), -160);
  EXPECT_NEAR(double(hits.size()), expected, 4 * std::sqrt(expected));
}

TEST(Counter, IsHonestOnTheCpu) { expect_honest_counter("cpu", "600000000"); }
TEST(Counter, IsHonestOnOpenCl) { expect_honest_counter("opencl", "40000000"); }
TEST(Counter, IsHonestOnCuda) { expect_honest_counter("cuda", "50000000000"); }

TEST(Cli, EndsWithThePromisedStatusAndExitCode) {
  const std::vector<std::tuple<Arguments, std::string, int, size_t>> cases = {
      {{"?l?l?l", "--within", "0"}, "found", 0, 1},
      {{"?d?d?d", "--within", "0"}, "exhausted", 1, 0},
      {{"?l?l?l", "--within", "0", "--all"}, "exhausted", 0, 1},
      {{"?d", "--limit", "1"}, "exhausted", 0, 1},
      {{"?b?{20}", "--within", "1", "--time", "50ms"}, "time", 4, 0},
      {{"?b?{20}", "--within", "1", "--all", "--time", "50ms"}, "time", 4, 0},
      {{"?x"}, "error", 255, 0}};
  for (const auto& [arguments, status, exit_code, hits] : cases) {
    const Finished run = quern(near_fig + arguments + Arguments{"--json"});
    const std::vector<json> events = events_of(run);
    EXPECT_EQ(run.exit_code, exit_code) << arguments[0];
    ASSERT_EQ(events.size(), hits + 1) << run.out;
    EXPECT_EQ(events.back()["event"], "done");
    EXPECT_EQ(events.back()["status"], status);
    EXPECT_TRUE(events.back()["tested"].is_string() && events.back()["space"].is_string() &&
                events.back()["rate"].is_number());
  }
  EXPECT_EQ(quern(near_fig + Arguments{"?b?{20}", "--time", "50ms"}).exit_code, 0);
}

TEST(Cli, AnyTextSurvivesJson) {
  for (const std::string text : {"a\"b\\c", "tab\there", "\xff\xfe", "é€", "$HEX[41]", "[a,b]"}) {
    const json hit = events_of(quern({"near", "--phrase", text, "--device", "cpu", "--json", text})).at(0);
    EXPECT_EQ(hit["hex"], to_hex(text));
    EXPECT_EQ(from_printable(hit["text"].get<std::string>()), text);
    EXPECT_EQ(hit["distance"], 0);
  }
}

TEST(Cli, TakesDigestsAsPeopleSpellThem) {
  for (const std::string digest : {"04D8B0D72264AC23A02FDAFCC5FB364E", " 0x04d8b0d72264ac23a02fdafcc5fb364e\r\n",
                                   "04d8b0d72264ac23a02fdafcc5fb364e  fig.txt"})
    EXPECT_EQ(quern({"near", "-m0", "--target=" + digest, "?l?{1,3}", "--within", "0", "--device", "cpu"}).out,
              "0\t04d8b0d72264ac23a02fdafcc5fb364e\tfig\n");
}

TEST(Cli, ListsCountsAndHashes) {
  EXPECT_EQ(quern({"list", "-1", "aé", "?1?1"}).out, "aa\naé\néa\néé\n");
  EXPECT_EQ(quern({"list", "--hex-charset", "-1", "410aff", "?1"}).out, "A\n$HEX[0a]\n\xff\n");
  EXPECT_EQ(quern({"list", "-2", write_scratch("set", "xy\r\n"), "--", "-?2"}).out, "-x\n-y\n");
  const Path first = write_scratch("first", "a\nbb\n"), second = write_scratch("second", "c d\n");
  EXPECT_EQ(Process(quern_command({"list", "--words", "-", "--words", second, "?w?w?w"}), first).wait().out,
            "ac dc d\nbbc dc d\n");
  EXPECT_EQ(quern({"count", "?b?{8}", "?d"}).out, "18446744073709551626\n");
  EXPECT_EQ(quern({"hash", "-m", "md5", "fig", ""}).out,
            "04d8b0d72264ac23a02fdafcc5fb364e\nd41d8cd98f00b204e9800998ecf8427e\n");
}

TEST(Cli, EveryCommandWritesJson) {
  for (const Arguments& command :
       std::vector<Arguments>{{"hash", "-m", "md5", "x"},
                              {"count", "?d"},
                              {"list", "?d"},
                              {"devices"},
                              {"selftest", "--device", "cpu"},
                              {"bench", "chain", "-m", "md5", "--device", "cpu", "--time", "20ms"}}) {
    const Finished run = quern(command + Arguments{"--json"});
    EXPECT_EQ(run.exit_code, 0) << run.err;
    const std::vector<json> events = events_of(run);
    ASSERT_GE(events.size(), 2) << command[0];
    EXPECT_EQ(events.back()["event"], "done");
  }
}

TEST(Cli, WarnsOfTextThatWasMeantAsSomethingElse) {
  const Finished run = quern({"list", "data/words.txt"});
  EXPECT_EQ(run.out, "data/words.txt\n");
  EXPECT_TRUE(mentions(run.err, "--words data/words.txt '?w'"));
  EXPECT_TRUE(mentions(quern({"find", "--keyspace", "a?l{1,3}"}).err, "a repeat is written ?{1,3}"));
  EXPECT_EQ(quern({"count", "flag{?d}", "?l?{2}", "??{2}", "?d{}", "?d{1"}).err, "");
  EXPECT_TRUE(mentions(quern({"pow", "fig", "--bits", "20"}).err, "'fig?d?{1,12}'"));
}

TEST(Cli, TablesTakeOnlyWholeTargets) {
  const Path table =
      lines_of(quern({"table", "make", "md5", "numeric", "1", "2", "0", "9", "99", "0", "--dir", scratch("t")}).out)
          .at(0);
  const std::string seven = "8f14e45fceea167a5a36dedd4bea2543", partial = "__" + seven.substr(2);
  EXPECT_TRUE(mentions(quern({"table", "find", partial, table}).err, "needs a whole digest"));
  const Finished run =
      quern({"table", "find", write_scratch("targets", partial + "\r\n" + seven + ",seven\r\n"), table});
  EXPECT_EQ(run.out, seven + ":7\n");
  EXPECT_TRUE(mentions(run.err, "line 1: a table needs a whole digest"));
}

TEST(Cli, ListsAndResumesJobsInFoldersOfTheirOwn) {
  const Path work = write_scratch("gimps/worktodo.txt", "PRP=N/A,1,2,1257787,-1\n");
  const Arguments briefly = {"--device", "cpu", "--time", "300ms"};
  ASSERT_EQ(quern(Arguments{"prime", "work", "--dir", work.parent_path(), "--proof", "0"} + briefly).exit_code, 4);
  EXPECT_EQ(quern(Arguments{"prime", "1257787", "--dir", scratch("alone")} + briefly).exit_code, 4);
  const std::vector<std::string> jobs = lines_of(quern({"jobs"}).out);
  ASSERT_EQ(jobs.size(), 2);
  EXPECT_TRUE(mentions(jobs[0], "quern prime work"));
  const Finished resumed = quern({"resume", jobs[1].substr(0, 6)});
  EXPECT_EQ(resumed.exit_code, 4) << resumed.err;
  EXPECT_TRUE(mentions(resumed.err, "resuming"));

  std::filesystem::remove_all(scratch("alone"));
  replace_file(work, "PRP=N/A,1,2,127,-1\n");
  EXPECT_TRUE(mentions(quern({"resume", "--time", "1m"}).out, R"("exponent":127)"));
}

TEST(Cli, ReportsStatusAndAProfile) {
  const Finished run = quern(near_fig + Arguments{"?l?{9}", "--time", "500ms", "--status-every", "100ms", "--profile"});
  for (const char* part :
       {"H/s, ", " tested, best ", ", next in ~", "%, ", " left | cpu ", "sha1 of 9 bytes", "ms a call"})
    EXPECT_TRUE(mentions(run.err, part));
}

TEST(Cli, MistakesGetOneMessageAndExit255) {
  setenv("QUERN_LIBCUDA", scratch("absent.so").c_str(), 1);
  const std::vector<std::pair<Arguments, std::string>> cases = {
      {{}, "no command"},
      {{"grind"}, "'grind' is not a command"},
      {{"-m", "0"}, "-m must come after a command"},
      {near_fig + Arguments{"--words", scratch("absent")}, "absent: No such file"},
      {near_fig + Arguments{"--words", write_scratch("empty", "\xef\xbb\xbf\r\n \r\n")}, "empty has no words"},
      {near_fig + Arguments{"--words", "data"}, "Is a directory"},
      {near_fig + Arguments{"--words", "data/words.txt", "?d"}, "no ?w"},
      {near_fig, "--words FILE"},
      {{"near", "?d"}, "--phrase TEXT or --target HEX"},
      {{"near", "--target", "abcd", "?d"}, "4 hex digits, but sha1 has 40"},
      {{"near", "--target", std::string(40, 'g'), "?d"}, "not a digest"},
      {near_fig + Arguments{"?d", "--device", "cuda"}, "device cuda is not available"},
      {near_fig + Arguments{"?d", "--device", "opencl:99"}, "opencl:99"},
      {near_fig + Arguments{"?d", "--device", "tpu"}, "'tpu' is not a device"},
      {near_fig + Arguments{"?d", "--time", "soon"}, "--time soon: expected a time"},
      {near_fig + Arguments{"?d", "--time", "nan"}, "--time nan"},
      {near_fig + Arguments{"?d", "--duty", "0%"}, "--duty 0%"},
      {near_fig + Arguments{"?d", "--shard", "3/3"}, "0 to N-1"},
      {near_fig + Arguments{"?d", "--skip", "-1"}, "--skip -1"},
      {near_fig + Arguments{"?d", "--all"}, "--within"},
      {near_fig + Arguments{"?d", "--within"}, "needs a value"},
      {near_fig + Arguments{"?d", "-m", "sha0"}, "sha1, sha224, sha256"},
      {{"count", "?d", "--time", "1s"}, "count has no option --time"},
      {{"resume"}, "no stopped job"},
      {{"queue", scratch("absent")}, "No such file"}};
  for (const auto& [arguments, reason] : cases) {
    const Finished run = quern(arguments);
    EXPECT_EQ(run.exit_code, 255) << reason;
    EXPECT_EQ(run.out, "");
    EXPECT_EQ(lines_of(run.err).size(), 1) << run.err;
    EXPECT_TRUE(mentions(run.err, reason));
  }
}

TEST(Cli, AnOutputThatCannotBeWrittenIsAnError) {
  const Finished run =
      Process(Arguments{"sh", "-c", "\"$@\" >/dev/full", "sh"} + quern_command(near_fig + Arguments{"?d"})).wait();
  EXPECT_EQ(run.exit_code, 255);
  EXPECT_TRUE(mentions(run.err, "cannot write results"));
}

TEST(ShellWords, AreSplitAsShSplitsThem) {
  std::mt19937 random(1);
  const std::string_view letters = "ab  ''\"\"\\#";
  for (int trial = 0; trial < 150; ++trial) {
    std::string line(random() % 12, ' ');
    for (char& c : line) c = letters[random() % letters.size()];
    line += "z";
    const Finished sh = Process({"sh", "-c", "printf '%s\\n' first " + line}).wait();
    if (sh.exit_code != 0) {
      EXPECT_THROW(cli::split_like_a_shell(line), Error) << line;
      continue;
    }
    const Arguments words = cli::split_like_a_shell("first " + line);
    EXPECT_EQ(words, lines_of(sh.out)) << line;
    EXPECT_EQ(cli::split_like_a_shell(cli::quote_for_a_shell(words)), words);
  }
}

}  // namespace
}  // namespace quern::test
