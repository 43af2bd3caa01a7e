#include <algorithm>
#include <random>
#include <set>

#include "base/text.h"
#include "keyspace/pattern_space.h"
#include "keyspace/sentences.h"
#include "runner/shard.h"
#include "search/index_split.h"
#include "support/searching.h"

namespace quern::test {
namespace {

using namespace hash;
using namespace keyspace;
using namespace runner;
using namespace search;

using Texts = std::vector<std::string>;

PatternSpace space_of(const std::string& pattern, const Range& range = {}, const Alphabets& alphabets = {}) {
  return PatternSpace({parse_pattern(pattern, alphabets)}, range);
}

Texts listed(const PatternSpace& space) {
  Texts texts;
  space.list([&](std::string_view text) { texts.emplace_back(text); });
  return texts;
}

IndexSplit split_of(const Mask& mask) { return {mask, last_bytes_first(mask)}; }

// As a search visits them, in launches of uneven size.
Texts walked(const Space& space) { return walk_through(space, last_bytes_first, ~size_t(0), 3000); }

// The public order, straight from its definition.
Texts by_definition(const Pattern& pattern) {
  using Key =
      std::tuple<size_t, std::vector<size_t>, std::vector<size_t>, std::string>;  // total, repeats, digits, text
  std::vector<Key> all(1);
  for (const Element& element : pattern) {
    std::vector<Key> done;
    for (size_t repeats = 0; repeats <= element.maximum; ++repeats) {
      std::vector<Key> longer;
      for (const auto& [total, counts, digits, text] : all) {
        if (repeats >= element.minimum) std::get<1>(done.emplace_back(total, counts, digits, text)).push_back(repeats);
        for (size_t i = 0; repeats < element.maximum && i < element.choices->size(); ++i)
          std::get<2>(longer.emplace_back(total + 1, counts, digits, text + std::string((*element.choices)[i])))
              .push_back(i);
      }
      all = std::move(longer);
    }
    all = std::move(done);
  }
  std::ranges::sort(all);
  Texts texts;
  for (const Key& key : all) texts.push_back(std::get<3>(key));
  return texts;
}

TEST(Patterns, RandomOnesAreCountedListedAndWalkedAsDefined) {
  Alphabets alphabets;
  alphabets.custom_sets = {parse_set("ab", {}), parse_set("xé€", {})};
  alphabets.word_lists = {
      {std::make_shared<StringList>(read_word_list(write_scratch("words", "fig\nox\nrye\n$HEX[]\n")))}};
  const Texts elements = {"?1", "?2", "?w", "-", "??", "é"},
              repeats = {"", "", "", "?{2}", "?{0,1}", "?{0,2}", "?{1,2}", "?{0}"};
  std::mt19937 random(1);
  for (int trial = 0; trial < 400; ++trial) {
    std::vector<Pattern> patterns;
    std::string description;
    Texts expected;
    for (size_t count = 1 + random() % 2; count > 0; --count) {
      std::string text;
      for (size_t n = 1 + random() % 4; n > 0; --n) {
        text += elements[random() % elements.size()];
        text += repeats[random() % repeats.size()];
      }
      std::ranges::copy(by_definition(patterns.emplace_back(parse_pattern(text, alphabets))),
                        std::back_inserter(expected));
      description += text + " ";
    }
    const size_t skip = trial % 3 == 0 ? 0 : random() % (expected.size() + 1),
                 limit = 1 + random() % (2 * expected.size());
    expected.erase(expected.begin(), expected.begin() + std::ptrdiff_t(skip));
    expected.resize(std::min(limit, expected.size()));

    const PatternSpace space(patterns, {skip, limit});
    ASSERT_EQ(space.size(), expected.size()) << description;
    ASSERT_EQ(listed(space), expected) << description << skip << " " << limit;
    ASSERT_EQ(sorted(walked(space)), sorted(expected)) << description << skip << " " << limit;
  }
}

TEST(Patterns, ListWhatHashcatLists) {
  if (!is_installed("hashcat")) GTEST_SKIP() << "hashcat is not installed";
  const Arguments mask = {"-1", "?dx0", "-2", "?1??Y", "?s?2??x?H?1"};
  const Finished theirs = hashcat_list(Arguments{"-a", "3"} + mask);
  if (theirs.exit_code != 0) GTEST_SKIP() << "hashcat cannot run here: " << theirs.err;
  EXPECT_TRUE(sorted(lines_of(quern(Arguments{"list"} + mask).out)) == sorted(lines_of(theirs.out)));
}

TEST(Patterns, CountsAreExact) {
  EXPECT_EQ(space_of("?b?{8}").size().get_str(), "18446744073709551616");
  EXPECT_EQ(space_of("?a?a?a?a?a?a?a?a?a?a").size().get_str(), "59873693923837890625");
  Big power;
  mpz_ui_pow_ui(power.get_mpz_t(), 63, 50);
  const Alphabets word_characters{{parse_set("?l?u?d_", {})}};
  EXPECT_EQ(space_of("?1?{50}", {}, word_characters).size(), power);
  EXPECT_EQ(space_of("?1?{1,50}", {}, word_characters).size(), (power - 1) * 63 / 62);
}

TEST(Patterns, RangesAreInCandidates) {
  EXPECT_EQ(listed(space_of("?d", {1, 3})), (Texts{"1", "2", "3"}));
  EXPECT_EQ(listed(space_of("?d?{10}_end", {4000000000, 1})), Texts{"4000000000_end"});
  EXPECT_EQ(walked(space_of("?d?{30}", {Big("123456789012345678901234567890"), 1})),
            Texts{"123456789012345678901234567890"});
  EXPECT_EQ(listed(space_of("?a", {25, 2})), (Texts{"z", "A"}));
  EXPECT_EQ(space_of("?d", {11}).size(), 0);
}

TEST(Patterns, MistakesAreNamed) {
  for (const auto& [text, reason] :
       std::vector<std::pair<std::string, std::string>>{{"", "empty"},
                                                        {"a?", "lone ?"},
                                                        {"?x", "?x is not a set"},
                                                        {"?3", "-3"},
                                                        {"?w", "--words"},
                                                        {"?{2}", "must follow"},
                                                        {"a?{2}?{2}", "must follow"},
                                                        {"a?{3,2}", "more than MAX"},
                                                        {"a?{2", "?{MIN,MAX}"},
                                                        {"a?{-1}", "?{MIN,MAX}"},
                                                        {"a?{99999999999999999999}", "at most"},
                                                        {"é?{9000}", "limit is 16384"},
                                                        {"a?{0,2000}", "limit is 1024"}}) {
    const std::string pattern = text;
    EXPECT_TRUE(mentions(error_of([&] { parse_pattern(pattern, {}); }), reason));
  }
  EXPECT_TRUE(mentions(error_of([] { parse_set("4", {}, true); }), "two hex digits"));
}

TEST(Patterns, RandomTextIsParsedOrRefused) {
  std::mt19937 random(2);
  const std::string_view letters = "???{{},01dw\xc3\xa9\xff";
  size_t parsed = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    std::string text(random() % 9, ' ');
    for (char& c : text) c = letters[random() % letters.size()];
    const std::string error = error_of([&] { parsed += listed(space_of(text, {0, 1})).size(); });
    ASSERT_TRUE(error == "(no error)" || error.starts_with("pattern '")) << error;
  }
  EXPECT_GT(parsed, 1000);
}

TEST(Sentences, EveryEntryComesExactlyOnce) {
  SentenceRules rules{read_dictionary(write_scratch("words", "ox\nOx\n a \n42\nb2\né\nox\n")), 2, 1};
  const Texts entries = walked(SentenceSpace(rules));
  EXPECT_EQ(entries.size(), (4 + 2 + 1 + 2 + 1) * (4 + 2 + 1 + 2 + 1) * (1 + 94));
  EXPECT_EQ(std::set(entries.begin(), entries.end()).size(), entries.size());
  for (const std::string& entry : entries) ASSERT_EQ(rules.objection(entry), std::nullopt) << entry;
}

TEST(Sentences, TheFirstBoxPutsColumnsLastAndRowsInTheBlockBefore) {
  const Texts letterless = {"10000000", "10000001", "123456789", "123456788",
                            "1234567",  "7654321",  "00000000",  "987654321"};
  for (const Texts& words : {read_dictionary("data/words.txt"), letterless,
                             Texts{std::string(103, 'x'), std::string(104, 'y'), std::string(105, 'z')}}) {
    const IndexSplit split = split_of(SentenceSpace({words}).mask_at(0).mask);
    EXPECT_GE(split.mask().base.size(), 118);
    EXPECT_TRUE(split.mask().base.size() % 64 == 54 || split.mask().base.size() % 64 == 55) << split.mask().base.size();
    EXPECT_EQ(split.columns(), 94 * 94);
    EXPECT_GE(split.rows(), 1 << 18);
  }
  const IndexSplit split = split_of(SentenceSpace({read_dictionary("data/words.txt")}).mask_at(0).mask);
  for (const Part& part : split.parts())
    for (const Position& position : part.positions) EXPECT_LE(position.end(), 64);
}

TEST(Sentences, BrokenRulesAreNamed) {
  const SentenceRules rules{{"fig", "rye"}, 2, 3};
  EXPECT_EQ(rules.objection("FIG rYe"), std::nullopt);
  EXPECT_EQ(rules.objection("fig fig ~!a"), std::nullopt);
  for (const auto& [entry, reason] : std::vector<std::pair<std::string, std::string>>{{"fig", "1 parts"},
                                                                                      {"fig rye a b", "4 parts"},
                                                                                      {"fig  rye", "single spaces"},
                                                                                      {"fig rye ", "single spaces"},
                                                                                      {"fig oat", "'oat'"},
                                                                                      {"fig rye abcd", "at most 3"},
                                                                                      {"fig rye é", "ASCII"}})
    EXPECT_TRUE(mentions(rules.objection(entry).value_or(""), reason));
}

TEST(WordFiles, ReadTheSameHoweverTheyWereSaved) {
  using namespace std::string_literals;
  const Texts expected = {"fig", "é"};
  for (const Bytes& contents : {"fig\né\n"s, "fig\r\né"s, "fig\ré\r"s,
                                "\xef\xbb\xbf"
                                "fig\né\n"s,
                                "\xff\xfe"
                                "f\0i\0g\0\r\0\n\0\xe9\0"s,
                                "\xfe\xff\0f\0i\0g\0\n\0\xe9"s}) {
    const Path path = write_scratch("words", contents);
    EXPECT_EQ(read_dictionary(path), expected) << to_hex(contents);
    EXPECT_EQ(listed(space_of("?w", {}, {.word_lists = {{std::make_shared<StringList>(read_word_list(path))}}})),
              expected);
  }
  EXPECT_TRUE(mentions(error_of([] {
                         read_dictionary(write_scratch("words",
                                                       "\xff\xfe"
                                                       "f\0i"s));
                       }),
                       "UTF-16"));
  EXPECT_TRUE(mentions(error_of([] { read_dictionary(write_scratch("words", "f\0i\0"s)); }), "zero bytes"));
  EXPECT_TRUE(mentions(error_of([] { read_dictionary(write_scratch("words", "fig\r\nrye bread\r\n")); }), "line 2"));
}

TEST(Shards, CoverASpaceExactlyOnce) {
  for (const Big& whole : {Big(0), Big(2), Big(1000), Big((Big(7) << 45) + 12345)}) {
    std::map<Big, Big> pieces;
    for (u64 index = 0; index < 3; ++index) {
      const Shard shard{index, 3};
      Big position = 0;
      while (position < shard.size_within(whole)) {
        const Interval piece = shard.locate(position, whole);
        ASSERT_TRUE(pieces.emplace(piece.begin, piece.end).second);
        EXPECT_EQ(shard.locate(position + piece.size() - 1, whole).begin, piece.end - 1);
        position += piece.size();
      }
      EXPECT_EQ(position, shard.size_within(whole));
    }
    Big covered = 0;
    for (const auto& [begin, end] : pieces) EXPECT_EQ(begin, std::exchange(covered, end));
    EXPECT_EQ(covered, whole);
  }
}

}  // namespace
}  // namespace quern::test
