#include <nlohmann/json.hpp>

#include "pow/puzzles.h"
#include "search/index_split.h"
#include "search/selftest.h"
#include "support/searching.h"

namespace quern::test {
namespace {

using namespace device;
using namespace hash;
using namespace ir;
using namespace keyspace;
using namespace pow;
using namespace runner;
using namespace search;

using nlohmann::json;

const std::string genesis =
    "0100000000000000000000000000000000000000000000000000000000000000000000003ba3edfd7a7b12b27ac72c3e67768f617fc81bc388"
    "8a"
    "51323a9fb8aa4b1e5e4a29ab5f49ffff001d1dac2b7c";

Finished pow(const Arguments& arguments) { return quern(Arguments{"pow"} + arguments); }
std::string text_of(const Finished& run) { return std::string(split(lines_of(run.out).back(), '\t').at(2)); }

std::vector<Bytes> mitm_table(const PatternSpace& space, const Expression& hash,
                              const std::function<bool(const std::string&)>& is_good) {
  std::vector<Bytes> good;
  space.list([&](std::string_view text) {
    if (is_good(to_hex(hash.reference(text)))) good.emplace_back(text);
  });
  return good;
}

TEST_P(EveryBackend, MeetsADemandOnBothEndsAsBruteForceDoes) {
  const Expression hash("md5(sha1(x))");
  const auto space = space_of(GetParam() == "neon" || GetParam() == "interpreter" ? "?l?l?d" : "?l?l?l?d");
  Difficulty difficulty(16);
  difficulty.ask_prefix("_A");
  difficulty.ask_trailing_zeros(3);
  PowJob job({hash, difficulty, space}, Wanted::all);
  Recorder recorder;
  EXPECT_EQ(run(job, {device}, recorder).ending, Ending::exhausted);
  EXPECT_EQ(recorder.sorted_candidates(), mitm_table(*space, hash, [](const std::string& hex) {
              return hex[1] == 'a' && (hex[31] == '0' || hex[31] == '8');
            }));
}

TEST_P(EveryBackend, ReportsTiesWithTheBestIfAskedTo) {
  Program program;
  program.score = (((row_index(program.graph) ^ column_index(program.graph)) & 63) + 5).id();
  const Outcome outcome = launch_and_wait(
      *device,
      {.kernel = device->compile(program), .area = {0, 64, 0, 64}, .bound = 99, .improving = true, .keeps_ties = true});
  EXPECT_EQ(std::ranges::count(outcome.reports, 5, &Report::score), 64);
}

TEST(Pow, EndsWithTheLowest) {
  for (const char* name : {"md5", "sha512", "java"}) {
    const Expression hash(name);
    const auto space = space_of("?l?{1,3}?d");
    Bytes lowest(hash.digest_bytes(), '\xff');
    space->list([&](std::string_view text) { lowest = std::min(lowest, hash.reference(text)); });
    PowJob job({hash, Difficulty(hash.digest_bytes()), space}, Wanted::any);
    Recorder recorder;
    EXPECT_EQ(run(job, {cpu()}, recorder).ending, Ending::exhausted);
    EXPECT_EQ(std::ranges::adjacent_find(recorder.hits, std::less_equal(), &Recorder::Hit::digest),
              recorder.hits.end());
    EXPECT_EQ(recorder.hits.back().digest, lowest) << name;
  }
}

TEST(Pow, GivesTheFirstInThePublicOrderOnAnyDevices) {
  const auto words = std::make_shared<StringList>();
  for (const char* word : {"barley", "ox", "fig", "o", "x"}) words->add(word);
  const Alphabets alphabets{{parse_set("€aé1", {})}, {{words}}};
  const Expression hash("sha1");
  for (const char* text : {"?w?{1,3}?1?1?d", "?d?{0,3}?1?w", "?1?l-?{70}?1?d?d"}) {
    const std::vector<Pattern> patterns = {parse_pattern(text, alphabets)};
    for (const Range& range : {Range{}, Range{1500}, Range{5000, 9000}}) {
      for (const std::string prefix : {"7", "c0", "f1b", "a1e2"}) {
        const auto good = mitm_table(PatternSpace(patterns, range), hash,
                                     [&](const std::string& hex) { return hex.starts_with(prefix); });
        Difficulty difficulty(20);
        difficulty.ask_prefix(prefix);
        PowJob job({hash, difficulty, in_stripes(patterns, range)}, Wanted::first);
        Recorder recorder;
        EXPECT_EQ(run(job, {cpu(), cpu()}, recorder).ending, good.empty() ? Ending::exhausted : Ending::found);
        ASSERT_EQ(job.best().value_or(PowHit{}).candidate, good.empty() ? "" : good[0]) << text << " " << prefix;
      }
    }
  }
}

TEST(Pow, SolvesAPublishedPuzzleOnTheCpu) {
  const Finished run = pow({"-m", "md5", "-1", "123456789", "abcdef?1?d?{0,9}", "--bits", "20", "--first"});
  EXPECT_EQ(run.out, "23\t000001dbbfa3a5c83a2d506429c7b00e\tabcdef609043\n");
  for (const char* part : {"using cpu", "expect 1.05 M tries"}) EXPECT_TRUE(mentions(run.err, part));
  EXPECT_EQ(pow({"-m", "md5", "--check", "abcdef609043", "--bits", "23"}).exit_code, 0);
  EXPECT_EQ(pow({"-m", "md5", "--check", "abcdef609043", "--bits", "24"}).exit_code, 1);
  EXPECT_EQ(pow({"?d", "--bits", "40"}).exit_code, 1);
  EXPECT_EQ(pow({"?a?{12}", "--bits", "80", "--time", "10ms"}).exit_code, 4);
}

TEST(Pow, MakesShallengeEntriesForEveryLengthOfName) {
  for (size_t length = 1; length <= 32; ++length) {
    const Mask mask = PatternSpace({shallenge_pattern(std::string(length, 'u'))}).mask_at(0).mask;
    const IndexSplit split(mask, last_bytes_first(mask));
    EXPECT_EQ(split.column_part().first_word / 16, 1);
    for (const Part& part : split.parts()) EXPECT_LE(part.first_word + part.words, 16);
    EXPECT_GE(split.rows(), 1 << 28);
  }
  const Finished run = pow({"--shallenge", "miller/on+a+quern/", "--time", "50ms", "--json"});
  const std::vector<std::string> events = lines_of(run.out);
  const json best = json::parse(events.at(events.size() - 2));
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_GE(best["bits"], 10);
  EXPECT_EQ(json::parse(lines_of(pow({"--shallenge", "miller", "--check", best["text"], "--json"}).out).at(0)), best);
  EXPECT_EQ(pow({"--shallenge", "mill", "--check", best["text"]}).exit_code, 1);
  EXPECT_EQ(pow({"--check", "two words/nonce"}).exit_code, 1);
}

TEST(Pow, MintsStampsThatHashcashAccepts) {
  const std::string first = text_of(pow({"--hashcash", "Miller@example.org"}));
  EXPECT_TRUE(first.starts_with("1:20:")) << first;
  EXPECT_NE(split(first, ':').at(5), split(text_of(pow({"--hashcash", "Miller@example.org"})), ':').at(5));
  EXPECT_EQ(pow({"--check", first, "--hashcash", "MILLER@example.org"}).exit_code, 0);
  for (const Arguments& wrong :
       {Arguments{first, "--hashcash", "other"}, {first, "--bits", "21"}, {"1:60" + first.substr(4)}, {"1:20:x"}})
    EXPECT_EQ(pow(Arguments{"--check"} + wrong).exit_code, 1) << wrong.back();
  if (!is_installed("hashcash")) GTEST_SKIP() << "hashcash is not installed";
  for (const size_t length : {1u, 18u, 33u, 34u, 40u, 60u, 200u}) {
    const std::string resource(length, 'r'), stamp = text_of(pow({"--hashcash", resource, "--bits", "14"}));
    EXPECT_EQ(Process({"hashcash", "-cy", "-b14", "-r", resource, stamp}).wait().exit_code, 0) << stamp;
  }
}

TEST(Pow, FindsTheFirstBitcoinBlockAgain) {
  const std::string blank = genesis.substr(0, 152) + "00000000";
  const json hit =
      json::parse(lines_of(pow({"--header", blank, "--skip", "2080000000", "--first", "--json"}).out).at(0));
  EXPECT_EQ(hit["hex"], genesis);
  EXPECT_EQ(hit["nonce"], 2083236893);
  EXPECT_EQ(hit["digest"], "000000000019d6689c085ae165831e934ff763ae46a2a6c172b3f1b60a8ce26f");
  EXPECT_EQ(pow({"--check", genesis}).exit_code, 0);
  EXPECT_EQ(pow({"--check", blank}).exit_code, 1);

  // This target, 0x0000ffff..., is met once in 65,537 tries.
  Bytes easy = parse_header(genesis.substr(0, 144) + "ffff001f00000000");
  for (u32 nonce = 1; !to_hex(header_hash().reference(easy)).ends_with("0000"); ++nonce)
    easy.replace(76, 4, to_little_endian({nonce}));
  EXPECT_EQ(text_of(pow({"--header", to_hex(easy).substr(0, 152) + "ffffffff", "--first"})), to_hex(easy));
}

TEST(Pow, ChecksEveryPublishedEntry) {
  NEEDS_SHARED_DATA();
  for (const std::string& line : lines_of(read_file(shared("data/contest/shallenge-entries.tsv")))) {
    const Finished run = pow({"--check", std::string(split(line, '\t').at(2))});
    EXPECT_EQ(std::pair(run.out, run.exit_code), std::pair(line + "\n", 0));
  }
  for (const std::string& line : lines_of(read_file(shared("data/contest/hashcash-stamps.tsv")))) {
    const Finished run = pow({"--check", std::string(split(line, '\t').at(1))});
    EXPECT_TRUE(run.out.ends_with(line + "\n") && run.exit_code == 0) << run.out << run.err;
  }
}

TEST(Pow, SaysWhatIsWrong) {
  for (const auto& [arguments, reason] :
       std::vector<std::pair<Arguments, std::string>>{{{}, "give a pattern"},
                                                      {{"?d", "--bits", "257"}, "only 256"},
                                                      {{"?d", "--prefix", "xyz"}, "not hex"},
                                                      {{"?d", "--bits", "4", "--prefix", "f"}, "contradict"},
                                                      {{"?d", "--first"}, "needs a goal"},
                                                      {{"?d", "--shallenge", "a"}, "only one of"},
                                                      {{"--shallenge", "two words"}, "user name"},
                                                      {{"--shallenge", "a", "-m", "md5"}, "leave -m out"},
                                                      {{"--hashcash", "a:b"}, "no colon"},
                                                      {{"--header", "00"}, "160 hex digits"},
                                                      {{"--header", std::string(160, '0')}, "is zero"},
                                                      {{"?d", "-m", "10"}, "needs a salt"}}) {
    const Finished run = pow(arguments);
    EXPECT_TRUE(mentions(run.err, reason));
    EXPECT_EQ(run.exit_code, 255) << reason;
  }
}

}  // namespace
}  // namespace quern::test
