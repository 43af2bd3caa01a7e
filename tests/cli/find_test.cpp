// `quern find` as people and scripts use it.
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "support/harness.h"

namespace quern::test {
namespace {

using nlohmann::json;
using Lines = std::vector<std::string>;
using namespace std::string_literals;

const std::string fig = "04d8b0d72264ac23a02fdafcc5fb364e", absent = "00000000000000000000000000000000";

Arguments find_command(const std::string& hash, const Arguments& rest) {
  return quern_command(Arguments{"find", "--device", "cpu", "-m", hash} + rest);
}
Finished find(const std::string& hash, const Arguments& rest, const Path& input = "/dev/null") {
  return Process(find_command(hash, rest), input).wait();
}
std::string digest_of(const std::string& text, const std::string& hash = "md5") {
  return lines_of(quern({"hash", "-m", hash, text}).out).at(0);
}
json last_event(const Finished& run) { return json::parse(lines_of(run.out).back()); }
Path potfile() { return scratch("data/quern/quern.potfile"); }

TEST(FindCli, FindsEveryExampleOfHashcat) {
  NEEDS_SHARED_DATA();
  const Lines examples = lines_of(read_file(shared("data/hashes/hashcat-example-hashes.tsv")));
  ASSERT_GE(examples.size(), 24);
  for (const std::string& line : examples) {
    const auto fields = split(line, '\t');
    const Finished run = quern({"find", "-m", std::string(fields.at(0)), std::string(fields.at(1)), "has?l?lat"});
    EXPECT_EQ(run.out, fmt::format("{}:{}\n", fields[1], fields.at(2)));
    EXPECT_EQ(run.exit_code, 0) << run.err;
  }
}

TEST(FindCli, ReadsEveryFileAsPeopleSaveIt) {
  const auto utf16 = [](const std::string& text) { return "\xff\xfe" + to_utf16le(text); };
  const std::vector<std::function<Bytes(const std::string&, const std::string&)>> savers = {
      [](auto a, auto b) { return a + "\n" + b + "\n"; },
      [](auto a, auto b) { return "\xef\xbb\xbf" + a + "\r\n\r\n" + b; },
      [&](auto a, auto b) { return utf16(a + "\r\n" + b + "\r\n"); },
      [](auto a, auto b) { return "\n" + a + "\n\n" + b; }};
  const Lines expected = sorted_lines(digest_of("Figé") + ":Figé\n" + digest_of("rye7") + ":rye7");
  for (const auto& save : savers) {
    const Arguments common = {"--potfile-disable", "--quiet",
                              write_scratch("targets", save(digest_of("Figé"), digest_of("rye7")))};
    for (const Arguments& attack :
         {Arguments{write_scratch("words", save("figé", "rye")), "-r", write_scratch("rules", save("c", "$7"))},
          Arguments{write_scratch("m.hcmask", save("?uigé", "ry,?1?1e?d"))}}) {
      const Finished run = find("md5", common + attack);
      EXPECT_EQ(sorted_lines(run.out), expected);
      EXPECT_EQ(std::pair(run.exit_code, run.err), std::pair(0, ""s));
    }
  }
}

TEST(FindCli, ReadsDigestsHoweverTheyAreSpelled) {
  const Lines spellings = {"04D8B0D72264AC23A02FDAFCC5FB364E",
                           "0x" + fig,
                           "  " + fig + " \t",
                           fig + "  my: file.txt",
                           "\\" + fig + " *a\\nb",
                           "MD5 (a b) = " + fig,
                           fig + "\n" + fig};
  for (const std::string& spelling : spellings) {
    const Finished run = find("0", {write_scratch("targets", spelling), "?l?l?l", "--potfile-disable"});
    EXPECT_EQ(std::pair(run.out, run.exit_code), std::pair(fig + ":fig\n", 0)) << spelling;
  }
}

TEST(FindCli, ReadsNumbersAsHexUnlessToldOtherwise) {
  const std::string words = write_scratch("words", "flour\nmillstone\nan\nbO\nc0\nfig\n");
  EXPECT_EQ(find("java", {"97526982", words}).exit_code, 1);
  EXPECT_EQ(find("java", {"--decimal", "97526982", words}).out, "97526982:flour\n");
  EXPECT_EQ(find("18700", {"-864680503", words, "--decimal"}).out, "-864680503:millstone\n");
  EXPECT_EQ(sorted_lines(find("java", {"--decimal", "3117", words, "--all"}).out),
            (Lines{"3117:an", "3117:bO", "3117:c0"}));
  EXPECT_TRUE(mentions(find("java", {"--decimal", "4294967296", words}).err, "32 bits"));

  const Finished wide = find("crc32", {write_scratch("targets", "\nd4f24a95d4f24a95\n"), words});
  EXPECT_EQ(wide.exit_code, 255);
  for (const char* part : {"line 2", "16 hex digits", "has 8"}) EXPECT_TRUE(mentions(wide.err, part));
  EXPECT_EQ(find("crc32", {"d4f24a95", words}).out, "d4f24a95:fig\n");
  EXPECT_EQ(find("crc32", {"d4f24a95:" + digest_of("f", "crc32"), "?l?l"}).out, "d4f24a95:76d32be0:ig\n");
}

TEST(FindCli, KeepsChanceHitsOutOfThePotfile) {
  write_scratch("data/quern/quern.potfile", fig + ":fig\nd4f24a95:fig\n");
  for (const Finished& run :
       {find("crc32", {"d4f24a95", "?d"}), find("md5", {"04d8b0" + std::string(26, '_'), "?d"})}) {
    EXPECT_EQ(run.exit_code, 1);
    EXPECT_TRUE(mentions(run.err, "by chance"));
  }
  EXPECT_EQ(find("md5", {"04d8b0" + std::string(26, '_'), "f?l?l"}).out, fig + ":fig\n");
  EXPECT_EQ(find("md5", {"04d8b" + std::string(27, '0'), "--digest-mask", "fffff" + std::string(27, '0'), "f?l?l"}).out,
            fig + ":fig\n");
  EXPECT_EQ(find("crc32", {digest_of("7", "crc32"), "?d"}).exit_code, 0);
  EXPECT_EQ(lines_of(read_file(potfile())).size(), 2);
}

TEST(FindCli, FindsTextThatIsNotAscii) {
  const std::string ntlm = "9d15ce8e2b90cd79f290c62759500c38";
  for (const std::string& source : {write_scratch("words", "fig\na€\n").string(), "?l€"s, "a?b?b\xac"s})
    EXPECT_EQ(find("ntlm", {ntlm, source, "--potfile-disable"}).out, ntlm + ":a€\n");
  EXPECT_EQ(find("md5", {"1e11c16bd6c77c44466d9ea22c3e6ac0", "-1", "aé", "?1?1"}).out,
            "1e11c16bd6c77c44466d9ea22c3e6ac0:éa\n");
}

TEST(FindCli, FindsAcrossBlocksAndWordTails) {
  EXPECT_EQ(find("md5", {"3b0c8ac703f828b04c6c197006d17218", "a?{55}?l"}).exit_code, 0);
  const std::string salt(40, 's'), word = "sixteen-byte-wrd";
  EXPECT_EQ(find("20", {digest_of(salt + word) + ":" + salt, write_scratch("words", word)}).exit_code, 0);
  EXPECT_EQ(find("10", {digest_of(word + ":\xff") + ":3aFF", "--hex-salt", scratch("words")}).exit_code, 0);
  const Path tails = write_scratch("tails", "ff8209e8\nf581054c\n2ed1a7a1\n412654e6\n881d3350\n");
  for (const char* cpu : {"interpreter", "avx2", "avx512", "neon"}) {
    setenv("QUERN_CPU", cpu, 1);
    const Finished run = find("murmur3", {tails, "-i", "q?le?ln"});
    if (mentions(run.err, "lacks")) continue;
    EXPECT_EQ(sorted_lines(run.out),
              (Lines{"2ed1a7a1:que", "412654e6:quer", "881d3350:quern", "f581054c:qu", "ff8209e8:q"}))
        << cpu;
  }
}

TEST(FindCli, QuotesResultsOnceAndTellsOfUsers) {
  const std::string colon = "dad3d5041507451a94b32e0574382419", line = colon + ":$HEX[783a79]\n";
  EXPECT_EQ(find("md5", {colon, "?l?s?l"}).out, line);
  EXPECT_EQ(find("md5", {colon, "--show"}).out, line);
  EXPECT_EQ(find("md5", {colon, "?d"}).out, line);
  EXPECT_EQ(read_file(potfile()), line);

  const Path users = write_scratch("us\"er\\s", "a\"b\\c:" + colon + "\nzoë:" + colon + "\nann:" + fig + "\n");
  EXPECT_EQ(find("md5", {users, "--username", "--show"}).out, "a\"b\\c:" + line + "zoë:" + line);
  EXPECT_EQ(find("md5", {users, "--username", "--left"}).out, "ann:" + fig + "\n");
  EXPECT_EQ(json::parse(lines_of(find("md5", {users, "--username", "--show", "--json"}).out).at(0))["user"], "a\"b\\c");
  EXPECT_TRUE(mentions(last_event(find("sha1", {users, "--json", "?d"}))["error"], "us\"er\\s"));
}

TEST(FindCli, BelievesOnlyPotfileLinesThatAreTrue) {
  const std::string salted = digest_of("ryea:b") + ":a:b";
  const Arguments own = {"--potfile-path", write_scratch("pot", fig + ":wrong\nnonsense\n" + salted + ":rye")};
  EXPECT_EQ(find("md5", own + Arguments{fig, "--show"}).out, "");
  EXPECT_EQ(find("md5", own + Arguments{fig, "?l?l?l"}).out, fig + ":fig\n");
  EXPECT_EQ(find("10", own + Arguments{salted, "--show"}).out, salted + ":rye\n");
  EXPECT_EQ(find("ntlm", own + Arguments{fig, "--left"}).out, fig + "\n");
  EXPECT_EQ(lines_of(read_file(scratch("pot"))).back(), fig + ":fig");
  EXPECT_FALSE(exists(potfile()));
}

// tests/samples/hashcat.potfile was written by hashcat 6.2.6.
TEST(FindCli, SharesAPotfileWithHashcat) {
  const Lines theirs = sorted_lines(read_file("tests/samples/hashcat.potfile"));
  std::string targets, words;
  for (const std::string& line : theirs) {
    targets += line.substr(0, line.rfind(':')) + "\n";
    words += line.substr(line.rfind(':') + 1) + "\n";
  }
  const Arguments show = {write_scratch("targets", targets), "--show", "--potfile-path"};
  EXPECT_EQ(sorted_lines(find("10", show + Arguments{"tests/samples/hashcat.potfile"}).out), theirs);
  EXPECT_EQ(find("10", {scratch("targets"), write_scratch("words", words)}).exit_code, 0);
  if (!is_installed("hashcat")) GTEST_SKIP() << "hashcat is not installed";
  EXPECT_EQ(sorted_lines(Process(Arguments{"hashcat", "-m", "10", "--quiet"} + show + Arguments{potfile()}).wait().out),
            theirs);
}

TEST(FindCli, NamesBadLinesAndRunsTheGoodOnes) {
  const Finished run = find(
      "md5", {write_scratch("targets", "xyz\n" + fig + "\n"), write_scratch("words", "FIG\n" + std::string(257, 'a')),
              "-r", write_scratch("rules", "u\n\nw\nl\n"), "--json"});
  for (const char* part : {"targets, line 1", "rules, line 3", "1 line is skipped"})
    EXPECT_TRUE(mentions(run.err, part));
  EXPECT_EQ(json::parse(lines_of(run.out).at(0))["text"], "fig");
  EXPECT_EQ(last_event(run)["skipped"], 3);
  for (const char* key : {"skipped_words", "skipped_rules"}) EXPECT_EQ(last_event(run)[key], 1);
  EXPECT_EQ(last_event(run)["skipped_targets"], 1);
  EXPECT_EQ(run.exit_code, 1);
}

TEST(FindCli, SaysWhatIsWrong) {
  const std::string words = write_scratch("words", "fig\n");
  for (const auto& [arguments, reason] :
       std::vector<std::pair<Arguments, std::string>>{{{fig, "rockyou.txt"}, "no file rockyou.txt"},
                                                      {{"hashes.txt", words}, "no file 'hashes.txt'"},
                                                      {{fig, words, "--brain-client"}, "hashcat flag"},
                                                      {{fig, words, "-g", "9"}, "hashcat flag"},
                                                      {{fig, "-a", "9", words}, "attack modes"},
                                                      {{fig + ":salt", words}, "takes no salt"},
                                                      {{fig, "-a", "1", words}, "two word lists"},
                                                      {{fig, "-a", "0", "?d"}, "is it a mask"},
                                                      {{fig, write_scratch("empty", "")}, "no words"},
                                                      {{fig, words, "-o", "/dev/null/out"}, "cannot open"},
                                                      {{"-"}, "both"},
                                                      {{fig, words, "-r", write_scratch("rules", "w\n")}, "no rule"},
                                                      {{fig, "--restore"}, "no saved search"}}) {
    const Finished run = find("md5", arguments);
    EXPECT_TRUE(mentions(run.err, reason));
    EXPECT_EQ(std::pair(run.exit_code, run.out), std::pair(255, ""s)) << reason;
  }
}

TEST(FindCli, TakesAHashcatCommandLine) {
  const std::string words = write_scratch("lists/words", "rye\nfig\n"),
                    targets = write_scratch("targets", fig + "\nbad\n" + absent + "\n");
  const Finished run = quern({"find",
                              "--hash-type=0",
                              "-a0",
                              "-Ow",
                              "3",
                              "--force",
                              "--status",
                              "--status-timer=5",
                              "--runtime",
                              "100",
                              "-D",
                              "1",
                              "--session",
                              "mine",
                              "-o",
                              scratch("out"),
                              "--outfile-format=3,1",
                              "--remove",
                              targets,
                              scratch("lists")});
  EXPECT_EQ(run.exit_code, 1) << run.err;
  EXPECT_EQ(read_file(scratch("out")), "666967:" + fig + "\n");
  EXPECT_EQ(read_file(targets), "bad\n" + absent + "\n");
  for (const auto& [attack, text] :
       std::vector<std::pair<Arguments, std::string>>{{{"-a", "1", words, words, "-j", "c$-"}, "Fig-rye"},
                                                      {{"-a", "6", words, "?d?d", "-i"}, "rye7"},
                                                      {{"-a", "7", "?d?d", words}, "42fig"},
                                                      {{"-a", "3", "oats"}, "oats"},
                                                      {{"--words", words, "?w?w?w?d"}, "figryefig1"}})
    EXPECT_EQ(find("0", Arguments{digest_of(text)} + attack).out, digest_of(text) + ":" + text + "\n");
  EXPECT_EQ(quern({"find", "--keyspace", "-a", "6", words, "?d"}).out, "20\n");
  EXPECT_EQ(quern({"find", "--stdout", "-a", "3", "?d", "-s", "1", "-l", "3"}).out, "1\n2\n3\n");
}

TEST(FindCli, KeepsToItsRangeAndCountsExactly) {
  const std::string far = digest_of("4000000000_end");
  EXPECT_EQ(find("md5", {far, "?d?{10}_end", "--skip", "4000000000", "--limit", "1"}).out, far + ":4000000000_end\n");
  EXPECT_EQ(find("md5", {digest_of("4"), "?d", "--skip", "1", "--limit", "3"}).exit_code, 1);
  for (const auto& [pattern, size] :
       {std::pair("?b?{8}", "18446744073709551616"),
        {"?a?{10}", "59873693923837890625"},
        {"?1?{50}", "926888454802814296233914460079520723236295610087111414672676099577127360321004640144229249"}}) {
    const Finished run = find("md5", {absent, "-1", "?l?u?d_", pattern, "--time", "50ms", "--json"});
    EXPECT_EQ(run.exit_code, 4);
    EXPECT_EQ(last_event(run)["space"], size);
    EXPECT_NE(last_event(run)["tested"], "0");
  }
  // Java's hash is fast enough to go through all of this without a GPU, and no such text has the hash 0.
  const Arguments large = {"--words", write_scratch("words", "fig\nrye\noats\n"), "?w?a?{5}", "--json"};
  EXPECT_EQ(last_event(find("java", Arguments{"00000000"} + large))["tested"], "23213428125");
  const std::string last = digest_of("oats~~~~~");
  EXPECT_EQ(json::parse(lines_of(find("md5", Arguments{last, "--skip", "23213000000"} + large).out).at(0))["text"],
            "oats~~~~~");
}

TEST(FindCli, FindsAMaskInsideFixedText) {
  EXPECT_EQ(sorted_lines(find("fnv1-32", {digest_of("play_flour_loop", "fnv1-32"), "play_?l?{5}_loop", "--all"}).out)
                .at(0)
                .substr(9),
            "play_flour_loop");
  for (const std::string& text : {"quern-test-?l?l?l?l?l"s, "?l?l?l?l?lquern-test-"s}) {
    std::string answer = text;
    answer.replace(answer.find('?'), 10, "zesty");
    const Finished run = find("md5", {digest_of(answer), text, "--profile"});
    EXPECT_EQ(run.exit_code, 0);
    EXPECT_TRUE(mentions(run.err, "md5 of 16 bytes")) << "a kernel of its own makes fixed text free";
  }
}

TEST(FindCli, TakesWordsFromAPipeAsTheyCome) {
  const auto piped = [](const std::string& producer, const Arguments& rest) {
    return Process(Arguments{"sh", "-c", producer + " | \"$@\"", "sh"} + find_command("md5", rest)).wait();
  };
  EXPECT_EQ(piped("while echo fig; do sleep 0.3; done", {fig}).out, fig + ":fig\n");
  const Finished all = piped("seq 3000000 | gzip -1", {absent, "--json"});
  EXPECT_EQ(std::pair(all.exit_code, last_event(all)["tested"].get<std::string>()), std::pair(1, "3000000"s));
  const Arguments ranged = {"-a", "6", "--skip", "19999985", "--limit", "10", "--potfile-disable"};
  EXPECT_EQ(piped("seq 100000000", ranged + Arguments{digest_of("19999995"), "-", "?d"}).exit_code, 0);
  EXPECT_EQ(piped("seq 100000000", ranged + Arguments{digest_of("20000005"), "-", "?d"}).exit_code, 1);
  EXPECT_EQ(piped("echo fig", {digest_of("figfig"), "--words", "-", "?w?w"}).exit_code, 0);
  EXPECT_EQ(piped("true", {absent}).exit_code, 1);
  EXPECT_EQ(quern({"jobs"}).out, "");
}

TEST(FindCli, GoesOnAfterAKillAndRepeatsNothingInItsFiles) {
  const Path targets = write_scratch("targets", digest_of("aaaaaaaa") + "\n" + absent + "\n");
  const Arguments job = {targets,        "--words",   write_scratch("words", "a\nfig\n"),
                         "?w?a?{7}",     "--json",    "-o",
                         scratch("out"), "--session", "s"};
  {
    const Process first(find_command("md5", job + Arguments{"--checkpoint-every", "100ms"}));
    ASSERT_TRUE(eventually([] {
      const Lines saved = lines_of(quern({"jobs", "--json"}).out);
      return saved.size() == 2 && json::parse(saved[0])["seconds"] > 1;
    }));
  }
  const json saved = json::parse(lines_of(quern({"jobs", "--json"}).out).at(0));
  const Finished second = quern({"find", "--restore", "--session", "s", "--time", "100ms"});
  EXPECT_EQ(second.exit_code, 4) << second.err;
  EXPECT_EQ(json::parse(lines_of(second.out).at(0))["text"], "aaaaaaaa");
  EXPECT_GT(last_event(second)["seconds"], saved["seconds"]);
  EXPECT_GT(std::stod(last_event(second)["tested"].get<std::string>()), std::stod(saved["tested"].get<std::string>()));
  for (const Path& file : {scratch("out"), potfile()}) EXPECT_EQ(lines_of(read_file(file)).size(), 1);
}

// The samples pin the enumeration order, the identity and the log of hits: with any other, hits would be lost or
// repeated.
TEST(FindCli, GoesOnFromTheJobsOfEveryRelease) {
  std::filesystem::create_directories(scratch("state/quern"));
  std::filesystem::copy("tests/samples/find-jobs-1", scratch("state/quern/jobs"),
                        std::filesystem::copy_options::recursive);
  const std::string target = "f1c0" + std::string(28, '_');
  for (const auto& [hash, job] : {std::pair("md5", Arguments{target, "--all", "fig?d?{0,2}?l?{4}"}),
                                  {"ntlm", {target, "--all", "--words", "tests/samples/words.txt", "?w?d?l?l?l?l"}},
                                  {"10",
                                   {target + ":salt", "--all", "--words", "tests/samples/words.txt", "?w?d?l?l?l", "-r",
                                    "tests/samples/sample.rule"}}}) {
    const Finished resumed = find(hash, job);
    EXPECT_TRUE(mentions(resumed.err, "resuming"));
    EXPECT_GT(lines_of(resumed.out).size(), 50);
    EXPECT_TRUE(sorted_lines(resumed.out) == sorted_lines(find(hash, job).out)) << hash;
  }
}

// All but a thousand positions of the sample are done, and only its own order has the text among those.
TEST(FindCli, GoesOnFromALongMaskInOrder4) {
  std::filesystem::create_directories(scratch("state/quern"));
  std::filesystem::copy("tests/samples/find-jobs-4", scratch("state/quern/jobs"),
                        std::filesystem::copy_options::recursive);
  const std::string target = "a796ee20bfdacdf232f62fd98ef1bb17";
  const Finished resumed = find("md5", {target, "?a?{8}", "--time", "10"});
  EXPECT_TRUE(mentions(resumed.err, "resuming"));
  EXPECT_EQ(resumed.out, target + ":barley-7\n");
}

}  // namespace
}  // namespace quern::test
