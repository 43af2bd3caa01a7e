// From a request to its candidates: nothing is left out, or has no effect, without a word.
#include "keyspace/attack.h"

#include <nlohmann/json.hpp>
#include <thread>

#include "base/text.h"
#include "support/harness.h"

namespace quern::test {
namespace {

using namespace keyspace;
using Candidates = std::vector<std::string>;

Candidates candidates_for(AttackRequest request) {
  Candidates texts;
  const Attack attack(std::move(request), [](const std::string& warning) { ADD_FAILURE() << warning; });
  list_candidates(attack.spec(), [&](std::string_view text) { texts.emplace_back(text); });
  EXPECT_EQ(attack.space()->size(), texts.size());
  return texts;
}

std::optional<Bytes> under_rule(const char* rule, Bytes word) {
  return WordRule(rule).apply(word) ? std::optional(word) : std::nullopt;
}

TEST(Attacks, TakeAnEmptyLineAsTheEmptyWord) {
  const std::string words = write_scratch("words", "oats\r\n\r\nf\rg\r\n"), ends = write_scratch("ends", "\n1\n");
  EXPECT_EQ(candidates_for({.operands = {words}}), (Candidates{"oats", "", "f\rg"}));
  EXPECT_EQ(candidates_for({.operands = {"?w"}, .word_files = {words}, .is_plain = true}),
            (Candidates{"oats", "", "f\rg"}));
  EXPECT_EQ(candidates_for({.operands = {ends}, .rule_files = {write_scratch("rules", "$2")}}),
            (Candidates{"2", "12"}));
  EXPECT_EQ(candidates_for({.mode = 1, .operands = {ends, ends}}), (Candidates{"", "1", "1", "11"}));
  EXPECT_EQ(candidates_for({.mode = 7, .operands = {"x", ends}}), (Candidates{"x", "x1"}));
  EXPECT_EQ(candidates_for({.operands = {write_scratch("blank", Bytes(9999, '\n') + "a")}}).size(), 101);
}

TEST(Attacks, FollowHashcatsOptions) {
  EXPECT_EQ(quern({"list", "-a", "3", "-ii", "-1", "12", "ab?1"}).out, "1\n2\nb1\nb2\nab1\nab2\n");
  EXPECT_EQ(quern({"list", "--increment-inverse", "--increment-min", "2", "-a", "3", "abc"}).out, "bc\nabc\n");
  EXPECT_EQ(candidates_for({.patterns = {"?1"}, .sets = {write_scratch("set", "ab?d\n")}}),
            (Candidates{"a", "b", "?", "d"}));
  EXPECT_EQ(candidates_for({.operands = {write_scratch("words", "$HEX[61]")}, .decodes_words = false}),
            Candidates{"$HEX[61]"});
  EXPECT_EQ(candidates_for({.patterns = {scratch("words")}}), Candidates{scratch("words")});
}

TEST(Attacks, RefuseOptionsThatWouldDoNothing) {
  const std::string words = write_scratch("words", "fig\n");
  for (const auto& [request, name] : std::vector<std::pair<AttackRequest, const char*>>{
           {{.operands = {"?l"}, .left_rule = "u"}, "-j"},
           {{.mode = 7, .operands = {"?l", words}, .left_rule = "u", .right_rule = "r"}, "-j"},
           {{.operands = {words}, .right_rule = "u"}, "-k"},
           {{.word_files = {words, words}, .right_rule = "u"}, "-k"},
           {{.operands = {words}, .increment_max = 2}, "-i"},
           {{.operands = {"?l"}, .hex_words = true}, "--hex-wordlist"},
           {{.operands = {"?1"}, .sets = {"absent.hcchr"}}, "absent.hcchr"}})
    EXPECT_TRUE(mentions(error_of([&, &one = request] { candidates_for(one); }), name));
  EXPECT_TRUE(mentions(quern({"count", "?l", "--hex-charset"}).err, "--hex-charset"));
  EXPECT_EQ(quern({"count", "?2", "-1", "a", "-2", "?1b", "-3", "c"}).err,
            "quern: warning: the set -3 is not used, since no mask has ?3\n");
  EXPECT_TRUE(mentions(quern({"count", write_scratch("m.hcmask", "x,?1"), "-1", "a"}).err, "-1 is not used"));
}

TEST(Attacks, NameAndCountWhatTheySkip) {
  make_folder(scratch("lists/sub"));
  write_scratch("lists/a", "fig\n" + Bytes(300, 'x') + "\n");
  write_scratch("lists/.hidden", "rye\n");
  std::filesystem::create_symlink("nowhere", scratch("lists/link"));
  const Finished run = quern({"count", "--json", scratch("lists"), write_scratch("m.hcmask", "?x\n?\n?9\n?d\n"), "-r",
                              write_scratch("rules", "u\nw\n<3\n")});
  for (const char* part : {"sub is a sub-folder", ".hidden is hidden", "link is a link", "rules, line 3"})
    EXPECT_TRUE(mentions(run.err, part));
  const auto done = nlohmann::json::parse(lines_of(run.out).at(1));
  for (const auto& [key, count] : {std::pair("skipped", 6),
                                   {"skipped_words", 1},
                                   {"skipped_rules", 2},
                                   {"skipped_masks", 3},
                                   {"skipped_files", 3}})
    EXPECT_EQ(done[key], count) << key;
}

TEST(Attacks, TakeWordsFromTheCallerOnlyOnItsThread) {
  size_t given = 0;
  const NextWord next_word = [&, owner = std::this_thread::get_id()](std::string& word) {
    EXPECT_EQ(std::this_thread::get_id(), owner);
    word = given == 0 ? "a\nb" : "$HEX[61]";
    return ++given <= 2;
  };
  EXPECT_EQ(candidates_for({.next_word = next_word}), (Candidates{"a\nb", "$HEX[61]"}));
  given = 0;
  const auto space = Attack({.patterns = {"?w?d"}, .next_word = next_word, .may_pipe = true}, {}).space();
  EXPECT_EQ(given, 0);
  while (space->grow(0)) {
  }
  EXPECT_EQ(std::pair(space->size(), given), std::pair(Big(20), size_t(3)));
}

TEST(Attacks, AreMeasuredBeforeTheyTakeMemory) {
  const auto repeated = [](const std::string& text, size_t times) {
    Bytes all;
    while (times-- > 0) all += text;
    return all;
  };
  const Path many = write_scratch("many", repeated("$a$b$c$d$e$f\n", 5000));
  EXPECT_TRUE(mentions(error_of([&] { RuleSet({many, many, write_scratch("two", ":\nu\n")}, {}); }), "the limit is"));
  const std::string masks = write_scratch("m.hcmask", repeated("?a?{1024}\n", 40));
  EXPECT_TRUE(mentions(error_of([&] { candidates_for({.operands = {masks}, .increment_min = 1}); }), "limit"));
  Big each;  // its table of repeats would take 220 MB
  mpz_ui_pow_ui(each.get_mpz_t(), 257, 1024);
  write_scratch("m.hcmask", repeated(repeated("?b?{0,1}", 1024) + "\n", 200));
  EXPECT_EQ(Attack({.operands = {masks}}, {}).space()->size(), 200 * each);
}

// The examples of hashcat's documentation and pull requests, and John the Ripper's for S.
TEST(Rules, HaveTheFunctionsOfHashcat7) {
  for (const auto& [rule, word, result] :
       std::vector<std::array<const char*, 3>>{{"h", "hello", "68656c6c6f"},
                                               {"H", "hello", "68656C6C6F"},
                                               {"S", "Crack96", "cRACK(^"},
                                               {"S", "~!@#$%^&*()_+|{}:\"<>? é", "`1234567890-=\\[];',./ é"},
                                               {"S", "`1234567890-=\\[];',./", "~!@#$%^&*()_+|{}:\"<>?"},
                                               {"B50", "hello0", "hello`"},
                                               {"v3!", "password", "pas!swo!rd"},
                                               {"v2-v0+", "abcd", "ab-cd-"},
                                               {"~s?dX", "mill-race9", "mill-raceX"},
                                               {"~@?l", "mill-race9", "-9"},
                                               {"~e?s", "mill-rACE9", "Mill-Race9"},
                                               {"~@?h ~s?H. ~s?\?! ~s?u_", "afg0AFG?", "g.._!"},
                                               {"$€ ^é", "oats", "éoats€"},
                                               {"i1é o0€", "ab", "€éb"},
                                               {"se€ séa @ü", "eéüe", "€a€"},
                                               {"sçc v2€", "ça va", "ca€ v€a"},
                                               {"eé 31é", "aébéc", "AéBéc"},
                                               {"sé", "é", "\xa9\xa9"}}) {
    EXPECT_EQ(RuleSet({parse_rule(rule)}).apply(0, word), result) << rule;
    EXPECT_EQ(under_rule(rule, word), result) << rule;
  }
  for (const char* rule : {"~", "~l", "~sdX", "~s?xX", "~!?d", "M", "Dp", "B0€"})
    EXPECT_THROW(parse_rule(rule), BadLine) << rule;
}

TEST(Rules, OnTheHostRememberAndReject) {
  for (const auto& [rule, result] :
       std::vector<std::pair<const char*, std::optional<Bytes>>>{{"lMX428", "p@ssw0rdw0"},
                                                                 {"uMl4", "p@ssw0rdP@SSW0RD"},
                                                                 {"rMr6", "dr0Wss@pp@ssW0rd"},
                                                                 {"MrrQ", std::nullopt},
                                                                 {"MrQ", "dr0Wss@p"},
                                                                 {"%2s Dp ip$", "p@s$W0rd"},
                                                                 {"~/?d op€", "p@ssW€rd"},
                                                                 {"~(?l ~)?h ~=4?u ~%5?l !é", "p@ssW0rd"},
                                                                 {"~!?s", std::nullopt},
                                                                 {"~%6?l", std::nullopt},
                                                                 {"$é )é /é 'p", "p@ssW0rd"}})
    EXPECT_EQ(under_rule(rule, "p@ssW0rd"), result) << rule;
}

}  // namespace
}  // namespace quern::test
