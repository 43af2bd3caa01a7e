#include "api/api_harness.h"
#include "base/gcrypt.h"
#include "base/text.h"
#include "search/distance.h"

namespace quern::test {
namespace {

using namespace hash;
using namespace runner;

std::string gcrypt_hex(const char* hash, std::string_view text) {
  return to_hex(gcrypt_digest(gcrypt_algorithm(hash), text));
}

std::vector<std::string> texts_and_targets(const v1::SearchOutcome& outcome) {
  std::vector<std::string> lines;
  for (const v1::Hit& hit : outcome.hits) lines.push_back(fmt::format("{} {}", hit.text, hit.target));
  return sorted(lines);
}

TEST(ApiSearch, FindsSaltedTargetsInPatternsOfWordsAndSets) {
  const std::string fig = gcrypt_hex("MD5", "fig-b7oakpepper") + ":pepper";
  size_t calls = 0;
  const v1::SearchOutcome outcome =
      v1::find(v1::Hash("md5(x + salt)"), {fig, fig, gcrypt_hex("MD5", "ashelmsalt") + ":salt"},
               {.patterns = {"?w-?1?d?w", "?w?{2}"},
                .sets = {"abc"},
                .word_files = {write_scratch("a",
                                             "\xef\xbb\xbf"
                                             "ash\r\nelm\r\nfig"),
                               write_scratch("b", "oak\n" + Bytes(300, 'x'))},
                .on_hit = [&](const v1::Hit&) { ++calls; }});
  EXPECT_EQ(outcome.ending, v1::Ending::found);
  EXPECT_EQ(texts_and_targets(outcome), (Arguments{"ashelm 2", "fig-b7oak 0"}));
  EXPECT_EQ(calls, 2);
  ASSERT_EQ(outcome.warnings.size(), 1);
  EXPECT_TRUE(mentions(outcome.warnings[0], "line 2"));
  EXPECT_FALSE(outcome.profile.empty());
}

TEST(ApiSearch, FindsEveryCollisionOfAHashFromSource) {
  const v1::Hash hash =
      v1::Hash::from_source("u16 hash(bytes text) { u16 s = 0; for (u8 c : text) s = s * 7 + c; return s; }");
  EXPECT_EQ(hash.digest("15"), "018c");
  const v1::SearchOutcome outcome = v1::find(hash, {hash.digest("19"), "ffff"}, {.patterns = {"?d?d"}, .all = true});
  EXPECT_EQ(texts_and_targets(outcome), (Arguments{"19 0", "22 0"}));
  EXPECT_EQ(outcome.ending, v1::Ending::finished);
  EXPECT_EQ(outcome.progress.done, 100);
}

TEST(ApiSearch, NearestAndLowestAreTheBestOfAllWordsAndRules) {
  const std::string target = gcrypt_hex("SHA1", "quern");
  std::string words, lowest = "g";
  u32 nearest = 160;
  for (int i = 0; i < 500; ++i) {
    words += fmt::format("w{}\n", i);
    for (const std::string& text : {fmt::format("w{}", i), fmt::format("W{}!", i)}) {
      lowest = std::min(lowest, gcrypt_hex("SHA1", text));
      nearest = std::min(nearest, search::distance(*from_hex(gcrypt_hex("SHA1", text)), *from_hex(target)));
    }
  }
  const v1::Search search{.word_files = {write_scratch("words", words)},
                          .rule_files = {write_scratch("rules", ":\nu $!\n")}};
  EXPECT_EQ(v1::nearest(v1::Hash("sha1"), target, search).hits.back().distance, nearest);
  EXPECT_EQ(v1::lowest(v1::Hash("100"), search).hits.back().digest, lowest);
}

TEST(ApiSearch, TheCommandResumesItsCheckpoint) {
  const Arguments targets = {gcrypt_hex("MD5", "fig"), gcrypt_hex("MD5", "")};
  std::stop_source stop;
  const auto search = [&] {
    return v1::find(v1::Hash("md5"), targets,
                    {.patterns = {"?l?{3,14}"}, .on_hit = [&](const v1::Hit&) { stop.request_stop(); }},
                    {.checkpoint_folder = scratch("state/quern/jobs"), .stop = stop.get_token()});
  };
  EXPECT_EQ(search().ending, v1::Ending::stopped);
  const v1::SearchOutcome again = search();
  EXPECT_TRUE(again.resumed);
  EXPECT_EQ(texts_and_targets(again), Arguments{"fig 0"});
  const Path file = write_scratch("targets", targets[0] + "\n" + targets[1]);
  EXPECT_TRUE(mentions(quern({"find", "-m", "md5", file, "?l?{3,14}", "--time", "1ms"}).err, "resuming"));
}

TEST(ApiSearch, BadInputIsThePublicError) {
  const v1::Hash md5("md5");
  const Arguments target = {md5.digest("")};
  EXPECT_REFUSED(v1::Hash("md6"), "md6");
  EXPECT_REFUSED(v1::Hash::from_source("\nu32 hash(bytes text) { return x; }", "mine.c"), "mine.c");
  EXPECT_REFUSED(v1::Hash("10").digest(""), "needs a salt");
  EXPECT_REFUSED(v1::find(md5, {target[0], "fig"}, {.patterns = {"?d"}}), "target 1, 'fig'");
  EXPECT_REFUSED(v1::find(md5, {}, {.patterns = {"?d"}}), "at least one");
  EXPECT_REFUSED(v1::find(md5, target, {}), "patterns or word files");
  EXPECT_REFUSED(v1::find(md5, target, {.patterns = {"?z"}}), "?z");
  EXPECT_REFUSED(v1::find(md5, target, {.word_files = {"absent"}}), "absent");
  EXPECT_REFUSED(v1::find(md5, target, {.patterns = {"?d"}, .word_files = {"data/words.txt"}}), "no ?w");
  EXPECT_REFUSED(v1::find(md5, target, {.patterns = {"?d"}, .devices = "cuda:99"}), "cuda:99");
  EXPECT_REFUSED(v1::nearest(md5, "00", {.patterns = {"?d"}}), "md5");
  EXPECT_THROW(
      v1::lowest(md5, {.patterns = {"?a?{12}"}, .on_hit = [](const v1::Hit&) { throw std::range_error("mine"); }}),
      std::range_error);
}

}  // namespace
}  // namespace quern::test
