// Streamed word lists, rules and mask files.
#include <zlib.h>

#include <random>
#include <set>

#include "base/text.h"
#include "keyspace/ruled_space.h"
#include "keyspace/word_file.h"
#include "search/index_split.h"
#include "support/random_rules.h"
#include "support/searching.h"

namespace quern::test {
namespace {

using namespace hash;
using namespace keyspace;
using namespace search;

using Texts = std::vector<std::string>;

Texts listed_by(const AttackSpec& spec) {
  Texts texts;
  list_candidates(spec, [&](std::string_view text) { texts.emplace_back(text); });
  return texts;
}

// As `find` visits them, on a device whose tables hold `table_bytes`.
Texts walked(const Space& space, size_t table_bytes) {
  const Expression hash("md5");
  return walk_through(
      space, [&](const Mask& mask) { return one_word_first(mask, hash); }, table_bytes, 30000);
}

Path gzipped(const std::string& name, const Bytes& contents, const char* mode = "w") {
  gzFile file = gzopen(scratch(name).c_str(), mode);
  gzwrite(file, contents.data(), unsigned(contents.size()));
  gzclose(file);
  return scratch(name);
}

Texts words_in(const WordSource& source) {
  return listed_by({{{{.choices = nullptr, .list = std::make_shared<WordFile>(source)}}}});
}

// hashcat prints bytes as they are, so both sides are cut at the line breaks that rules may make.
std::set<std::string> lines_decoded(const std::string& out) {
  Bytes raw;
  for (const std::string_view line : split(out, '\n')) raw += from_printable(line) + '\n';
  const auto lines = split(raw, '\n');
  return {lines.begin(), lines.end()};
}

TEST(Rules, GiveWhatHashcatGives) {
  if (!is_installed("hashcat")) GTEST_SKIP() << "hashcat is not installed";
  std::mt19937 random(4);
  std::string rules = "# a comment\n\n";
  // With --stdout, hashcat 6.2.6 mixes what is left of the last candidate into d and f. They are tried with -k below.
  for (int i = 0; i < 3000; ++i)
    if (const std::string rule = random_rule(random); rule.find_first_of("df") == std::string::npos)
      rules += rule + "\n";
  const std::string words = write_scratch("words", "a\nRye\nbarley-Rye a-e\nécrasé\np@ssW0rd Rare\n");
  const std::string masks = write_scratch("m.hcmask", "# sets\n?d,ab\\,,?1?2-?2\n?H?d\\,\n??x?s\n");
  for (const Arguments& attack : std::vector<Arguments>{
           {"-a", "0", words, "-r", write_scratch("rules", rules)},
           {"-a", "0", words, "-r", write_scratch("first", "u\n$1\n"), "-r", write_scratch("second", "r\n^2\n:\n")},
           {"-a", "3", masks, "-i", "--increment-max", "2"},
           {"-a", "1", words, words, "-j", "$-", "-k", "cdf"},
           {"-a", "3", "-1", "3132", "--hex-charset", "2d?1?d"},
           {"-a", "6", words, "?s?d"},
           {"-a", "7", "?d?l", words, "-i"}}) {
    const Finished theirs = hashcat_list(attack);
    if (theirs.exit_code != 0) GTEST_SKIP() << "hashcat cannot run here: " << theirs.err;
    EXPECT_TRUE(lines_decoded(quern(Arguments{"list"} + attack).out) == lines_decoded(theirs.out))
        << attack[1] << attack.back();
  }
}

TEST(Rules, NeverOutgrowTheirBoundOrTheLimit) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 20000; ++trial) {
    const std::string text = random_rule(random, true);
    const RuleSet rules({parse_rule(text)});
    const Bytes word =
        (Bytes(random() % 4, 'a') + "R-e " + Bytes(random() % 8 == 0 ? 250 : 9, 'z')).substr(0, random() % 257);
    ASSERT_LE(rules.apply(0, word).size(), rules.longest_result(0, word.size())) << text;
    ASSERT_LE(rules.longest_result(0, word.size()), 256) << text;
  }
  EXPECT_EQ(RuleSet({parse_rule("d$x")}).apply(0, Bytes(128, 'a')), Bytes(256, 'a'));
}

TEST(Rules, RejectWordsOnlyForTheHost) {
  const Path path = write_scratch("words", "fig\nbarley\nrye\n");
  EXPECT_EQ(words_in({path, false, WordRule("<3 !g c")}), Texts{"Rye"});
  EXPECT_EQ(words_in({path, false, WordRule(">4 /r (b )y =1a %1l _6 ]")}), Texts{"barle"});
  EXPECT_TRUE(mentions(error_of([] { parse_rule("<3"); }), "-j"));
  EXPECT_TRUE(mentions(error_of([] { parse_rule("Tx"); }), "position"));
  EXPECT_TRUE(mentions(error_of([] { parse_rule(std::string(32, 'l')); }), "31"));
}

TEST(StreamedLists, ReadTheSameHoweverTheyWereSaved) {
  using namespace std::string_literals;
  for (const Bytes& contents :
       {"fig\né\n"s, "fig\r\né"s, "fig\r$HEX[c3a9]\r"s, "\357\273\277fig\né\n"s, "\377\376f\0i\0g\0\r\0\n\0\xe9\0"s}) {
    EXPECT_EQ(words_in({write_scratch("words", contents)}), (Texts{"fig", "é"})) << to_hex(contents);
    EXPECT_EQ(words_in({gzipped("words.gz", contents)}), (Texts{"fig", "é"})) << to_hex(contents);
  }
  gzipped("words.gz", "fig\n");
  const Bytes joined = read_file(gzipped("words.gz", "rye\n", "a"));
  EXPECT_EQ(words_in({scratch("words.gz")}), (Texts{"fig", "rye"}));
  EXPECT_TRUE(mentions(error_of([&] { words_in({write_scratch("cut.gz", joined.substr(0, joined.size() - 9))}); }),
                       "cut short"));
  EXPECT_TRUE(mentions(error_of([] { words_in({write_scratch("words.zip", "PK\3\4abcdef")}); }), "unpack"));
  EXPECT_TRUE(mentions(error_of([] { words_in({write_scratch("words", "f\0i\0g\0"s)}); }), "zero bytes"));
  EXPECT_EQ(words_in({write_scratch("words", "666967\nxyz\n"), true}), Texts{"fig"});
}

TEST(StreamedLists, CountTheLinesThatAreTooLong) {
  const WordFile file({write_scratch(
      "words", "fig\r\n" + Bytes(256, 'a') + "\r\n" + Bytes(257, 'b') + "\r\n" + Bytes(9 << 20, 'c') + "\r\nrye")});
  EXPECT_EQ(std::tuple(file.size(), file.skipped().lines, file.skipped().first_line), std::tuple(3, 2, 3));
}

TEST(StreamedLists, AreWalkedExactlyOverAnyRangeOfPatternsAndRules) {
  // Long lines make three chunks of few words.
  Bytes contents;
  Texts words;
  for (size_t i = 0; i < 60; ++i) {
    words.push_back(fmt::format("{}{}", i, i % 7 == 0 ? "é" : std::string(i % 3 * 12, 'w')));
    contents += words.back() + "\n" + Bytes(180000, '#') + "\n";
  }
  const Alphabets alphabets{
      {parse_set("xé", {})},
      {{.choices = nullptr, .list = std::make_shared<WordFile>(WordSource{write_scratch("words", contents)})}}};
  EXPECT_EQ(listed_by({{parse_pattern("?w", alphabets)}}), words);
  const auto rules = std::make_shared<RuleSet>(std::vector<Words>{parse_rule("d"), parse_rule("c"), parse_rule("p3")});
  std::mt19937 random(6);
  for (const char* pattern : {"?w", "?1?w?d?{0,2}", "?d?d?w?d?d"}) {
    for (int trial = 0; trial < 4; ++trial) {
      AttackSpec spec{{parse_pattern(pattern, alphabets), parse_pattern("?1?d", alphabets)},
                      trial % 2 == 0 || pattern[1] == 'd' ? nullptr : rules};
      const Texts all = listed_by(spec);
      const size_t skip = trial < 2 ? 0 : random() % all.size(),
                   limit = trial < 2 ? all.size() : random() % (all.size() - skip);
      spec.range = {skip, limit};
      const Texts expected(all.begin() + std::ptrdiff_t(skip), all.begin() + std::ptrdiff_t(skip + limit));
      ASSERT_TRUE(listed_by(spec) == expected) << pattern << " " << trial;
      ASSERT_TRUE(sorted(walked(*make_space(spec), trial % 3 == 0 ? 70 : 1 << 20)) == sorted(expected))
          << pattern << " " << trial;
    }
  }
}

TEST(StreamedLists, NoticeAFileThatChanges) {
  WordFile file({write_scratch("words", "oats\nspelt\n")});
  write_scratch("words", "oats\nwheat\n");
  EXPECT_TRUE(mentions(error_of([&] { file.chunk_at(0); }), "has changed"));
}

TEST(MaskFiles, KeepCommasThatAreNotBetweenFields) {
  EXPECT_EQ(listed_by({{parse_mask_line("a\\,,?1?{1,2}??{", {}, false)}}),
            (Texts{"a?{", ",?{", "aa?{", "a,?{", ",a?{", ",,?{"}));
  const Finished run = quern({"count", write_scratch("m.hcmask", "ab,?1?d\n?1\n?l\n")});
  EXPECT_EQ(run.out, "46\n");
  EXPECT_TRUE(mentions(run.err, "m.hcmask, line 2"));
}

}  // namespace
}  // namespace quern::test
