// Files of targets and names, as people and programs save them.
#include <fmt/format.h>

#include "base/text.h"
#include "support/harness.h"
#include "targets/identify.h"
#include "targets/problem.h"

namespace quern::test {
namespace {

using targets::TargetSyntax;

// F and R stand for the MD5 of fig and of rye, between angle brackets.
std::string filled(std::string text) {
  for (const auto& [mark, digest] :
       {std::pair("<F>", "04d8b0d72264ac23a02fdafcc5fb364e"), {"<R>", "978c7f86526e2d45e0ae34b2d04c3e73"}})
    for (size_t at = 0; (at = text.find(mark)) != text.npos;) text.replace(at, 3, digest);
  return text;
}

struct Loaded {
  targets::Problem problem;
  std::string targets{}, names{}, warnings{};  // each ends with |
};

Loaded load(targets::ProblemRequest request) {
  Loaded loaded;
  loaded.problem = read_problem(request, [&](const std::string& warning) { loaded.warnings += warning + '|'; });
  loaded.problem.targets->for_each_account([&](u32 target, const targets::Account& account) {
    const std::string user = account.user && request.syntax.username ? spell_user(*account.user, request.syntax) : "";

    if (request.syntax.username) loaded.targets.append(user) += request.syntax.separator;
    loaded.targets += loaded.problem.targets->spell(target) + '|';
  });
  for (size_t i = 0; i < loaded.problem.names.size(); ++i) loaded.names.append(loaded.problem.names[i]) += '|';
  return loaded;
}

Loaded load(const char* hash, const std::string& text, const TargetSyntax& syntax = {}, bool has_names = false) {
  return load({.hash = hash::Expression(hash),
               .syntax = syntax,
               .files = {write_scratch("list", filled(text))},
               .has_names = has_names});
}

void expect_targets(const char* hash, const std::string& text, const std::string& expected,
                    const TargetSyntax& syntax = {}) {
  const Loaded loaded = load(hash, text, syntax);
  EXPECT_EQ(loaded.targets + loaded.warnings, filled(expected)) << text;
}

std::string names_in(const std::string& text, const char* hash = "joaat") {
  const Loaded loaded =
      load({.hash = hash::Expression(hash), .lines = {"faa045c2"}, .known = {write_scratch("known", text)}});
  return loaded.names + loaded.warnings;
}

TEST(TargetLists, TakeTheUsualSpellingsOfADigest) {
  for (const char* line : {"0X<F>", "\"<F>\"", "'<F>'", "\\x<F>", "*<F>", "md5:<F>", "MD5(a)= <F>", "(stdin)= <F>",
                           "\\MD5 (a\\nb) = <F>", "<F> *a,b", "04:d8:b0:d7:22:64:ac:23:a0:2f:da:fc:c5:fb:36:4e",
                           "04-D8-B0-D7-22-64-AC-23-A0-2F-DA-FC-C5-FB-36-4E",
                           ("MD5 hash of a.txt:\n04 d8 b0 d7 22 64 ac 23 a0 2f da fc c5 fb 36 4e\nCertUtil: -hashfile "
                            "command completed successfully."),
                           "\nAlgorithm   Hash   Path\n---------   ----   ----\nMD5         <F>   C:\\a.txt"})
    expect_targets("md5", line, "<F>|");
  expect_targets("ntlm", "$NT$<F>", "<F>|");
  expect_targets("joaat", "0x8BE2EF0\n0x61\n0x00000000faa045c2", "08be2ef0|00000061|faa045c2|");
  expect_targets("java", "\"1,234,567\"\n-5", "1234567|-5|", {.decimal = true});
  for (const char* line : {"xyz", "not a hash", "0x4d8b0d72264ac23a02fdafcc5fb364e",
                           "04:d8:b0:d7:22:64:ac:23:a0:2f:da:fc:c5:fb:36:4e:00", "978c7f86526e2d45e0ae34b2d04c3e7z,b"})
    EXPECT_EQ(load("md5", std::string(line) + "\n<F>,a").problem.skipped_targets, 1) << line;
}

TEST(TargetLists, AreReadAsSpreadsheetsSaveThem) {
  for (const char* text :
       {"\"<F>\",\"a\"\n\"<R>\",\"b\"", "<F>;a,b\n<R>;c", "<F>,a\r<R>,b\n", "Hash\n<F>\n<R>",
        "sep=;\nfile;digest\na;<F>\n;\nb;=\"<R>\"", "sep=|\n1|<F>\n2|<R>",
        "Audit of March,,\n,,\nid,MD5,note\n20240101,<F>,x\n20240102,<R>,\n,,", "a\t<F>\tx\n#b\t<R>\ty",
        "note,hash\n\"two\n\nlines\",<F>\nnote,hash\n\"\"\"q\"\", r\",<R>", "<F>,\"5 inch\n<R>,disk\"",
        "#,hash\n1,\"=\"\"<F>\"\"\"\n2, <R> ", "uuid,md5\n<R>,<F>\n<F>,<R>"})
    expect_targets("md5", text, "<F>|<R>|");
  expect_targets("java", "id,value\n1,97526982\n2,-864680503", "97526982|-864680503|", {.decimal = true});
  expect_targets("10", "salt,user,hash\n\"a,\"\"b\",ann,<F>", "ann:<F>:a,\"b|", {.username = true});
  expect_targets("10", "hash, salt\n<F>, a", "<F>:a|");
  expect_targets("10", "hash;note\n<F>:a,b;x", "<F>:a,b|");
  expect_targets("10", "<F>:a,b;\"c \n\"<R>:d\"", "<F>:a,b;\"c |<R>:d|");
  expect_targets("0", "Doe, Ann:<F>", "Doe, Ann:<F>|", {.username = true});
  EXPECT_TRUE(
      mentions(load("md5", "Datei;Prüfsumme\na;<F>").warnings, "line 1: 'Datei;Prüfsumme' is taken for a header"));

  for (const char* rounded : {"1.23E+15,b", "1,23E+15;b"}) {
    const Loaded loaded = load("xxh64", std::string(rounded) + "\n1234567890123456789", {.decimal = true});
    EXPECT_TRUE(mentions(loaded.warnings, "line 1: a spreadsheet has rounded"));
    EXPECT_EQ(loaded.problem.skipped_targets, 1);
  }
}

TEST(TargetLists, KeepUsersAndSaltsWholeAndHarmless) {
  expect_targets("0", "#bob:<F>\n# old:<R>\n#note: later", "#bob:<F>|", {.username = true});
  expect_targets("10", "a:b;<F>;c:;d", "a:b;<F>;c:;d|", {.username = true, .separator = ';'});
  const std::string shown = "$HEX[1b5b386d]:<F>:$HEX[1b5b324a]|$HEX[613a62]:<R>:$HEX[244845585b34315d]|";
  expect_targets("10", "\033[8m:<F>:\033[2J\n$HEX[613a62]:<R>:$HEX[244845585b34315d]", shown, {.username = true});
  std::string again = shown;
  std::ranges::replace(again, '|', '\n');
  expect_targets("10", again, shown, {.username = true});
  expect_targets("10", "04d8b0__________________________:\033", "04d8b0__________________________:$HEX[1b]|");
}

TEST(TargetLists, KeepACarriageReturnInASaltButNotBetweenTargets) {
  const Loaded loaded = load("10", "<R>:a\rb\n<F>:c\r<R>:d\n");
  ASSERT_EQ(loaded.problem.targets->size(), 3);
  EXPECT_EQ(loaded.problem.targets->salt(0).bytes + loaded.problem.targets->salt(1).bytes, "a\rbc");
}

TEST(TargetLists, SayWhenAnotherColumnCouldHoldTheDigests) {
  EXPECT_TRUE(mentions(load("md5", "old,new\n<R>,<F>\n").warnings, "only column 1 is read"));
  EXPECT_EQ(load("md5", "old,md5\n<R>,<F>\n").warnings, "");
}

TEST(TargetLists, InDecimalAreNotTakenForHex) {
  for (const char* text : {"97526982\n2221654748", "97526982\n12345678\n-5", "id,hash\n1,97526982\n2,101380"})
    EXPECT_TRUE(mentions(error_of([&] { load("java", text); }), "give --decimal")) << text;
  EXPECT_TRUE(mentions(error_of([] { load("java", "101380,fig\n97526982,", {}, true); }), "give --decimal"));
  EXPECT_EQ(load("java", "faa045c2\n1234567").problem.skipped_targets, 1);
}

TEST(TargetLists, LoseOnlyTheRowsOfTargetsThatAreRemoved) {
  const Loaded loaded = load("md5", "Title\nnote,hash\n\"a\nb\",<R>\n\n# c\nd,bad\ne,<F>\nf,<R>");
  remove_targets(scratch("list"), loaded.problem, [](u32 target) { return target == 0; });
  EXPECT_EQ(read_file(scratch("list")), "Title\nnote,hash\n\n# c\nd,bad\ne," + loaded.problem.targets->spell(1) + "\n");
  EXPECT_TRUE(mentions(loaded.warnings, "line 7"));
}

TEST(NameLists, HaveTheirHashesAndNamesInAnyColumn) {
  for (const char* text :
       {"sep=,\nhash,name,note\n08b26e99,door_open,x\nfaa045c2,,x",
        "Doors;;\nnote;hash;name\nx;08b26e99;door_open\nx;faa045c2;", "1,door_open,x,08b26e99\n2,,y,faa045c2",
        "hash\tnote\tclear\n0x8B26E99\tx\tdoor_open\nfaa045c2\tx\t", "=\"08b26e99\",\"door_open\"\n,\nfaa045c2,,"}) {
    const Loaded loaded = load("joaat", text, {}, true);
    EXPECT_EQ(loaded.targets + loaded.names + loaded.warnings, "faa045c2|door_open|") << text;
    EXPECT_EQ(names_in(text), "door_open|") << text;
    EXPECT_EQ(targets::identify(scratch("list"), false, nullptr).fits.at(0).hash, "joaat") << text;
  }
  EXPECT_EQ(names_in("note,name\nx,door_open\ny,\"a,b\""), "door_open|a,b|");
  EXPECT_EQ(load("joaat", "faa0g5c2,\n08b26e99,door_open\nfaa045c2,", {}, true).problem.skipped_targets, 1);
}

TEST(NameLists, TellNamesFromNumbers) {
  const std::string names = "EA::Reflection::Char\n25 To Life\nface\n2,000 Leagues\nbeef_01\n";
  const std::string read = "EA::Reflection::Char|25 To Life|face|2,000 Leagues|beef_01|";
  EXPECT_EQ(names_in(names + "20240101 backup"), read + "20240101 backup|");
  std::string rows, fitting;
  for (int i = 0; i < 9; ++i) rows += "08b26e99 door_open\n", fitting += "door_open|";
  EXPECT_EQ(names_in(rows + names), fitting + read);
  EXPECT_EQ(names_in("3117 an\n101380:fig\n0x2c7dad,a,b", "java").substr(0, 11), "an|fig|a,b|");
  EXPECT_EQ(names_in("d4f24a95:00000000:fig\ndeadbeef", "crc32"), "fig|");
}

TEST(NameLists, NameTheRightLineWhenAHashIsIdentified) {
  std::string warnings;
  const Path path = write_scratch("pairs", filled("alice:<F>\n08b26e99,door_open\nbob:<R>"));
  targets::identify(path, false, [&](const std::string& warning) { warnings += warning; });
  for (const char* part : {"line 1: 'alice:", "line 3: 'bob:"}) EXPECT_TRUE(mentions(warnings, part));
}

}  // namespace
}  // namespace quern::test
