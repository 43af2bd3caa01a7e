// `quern guess`, and `find --known`.
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "guess/guess_job.h"
#include "support/finding.h"

namespace quern::test {
namespace {

using namespace guess;
using namespace hash;
using namespace keyspace;
using namespace targets;

using Names = std::vector<std::string>;

StringList as_list(const Names& names) {
  StringList list;
  for (const std::string& name : names) list.add(name);
  return list;
}

// Made up by a small grammar, in a seeded order.
Names mill_names(size_t count) {
  const Names kinds = {"prop", "sfx", "Mesh", "ui/icon"}, states = {"", "_broken", "_wet", "Big", "_lod"},
              things = {"wheel", "stone", "sack", "sail", "hopper", "flour", "sluice", "gear", "cart", "millstone"};
  std::mt19937 random(1);
  Names names;
  while (names.size() < count) {
    std::string name;
    for (const Names& part : {kinds, {"_"}, things, states}) name += part[random() % part.size()];
    name += fmt::format("_{:02}", random() % 12);
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

std::string joaat_of(const std::string& name) { return to_hex(Expression("joaat").reference(name)); }

Path write_rows(const std::string& file, const Names& names, const char* form = "{0},{1}\n") {
  std::string text;
  for (const std::string& name : names) text += fmt::format(fmt::runtime(form), joaat_of(name), name);
  return write_scratch(file, text);
}

Finished guess(const Arguments& arguments, const std::string& hash = "joaat") {
  return quern(Arguments{"guess", "--device", "cpu", "-m", hash} + arguments);
}

// By digest: the last hit of rank 1.
std::map<std::string, nlohmann::json> answers_of(const Finished& run) {
  std::map<std::string, nlohmann::json> answers;
  for (const std::string& line : lines_of(run.out))
    if (const auto event = nlohmann::json::parse(line); event["event"] == "hit" && event["rank"] == 1)
      answers[event["digest"]] = event;
  return answers;
}

TEST(Guess, SplitsNamesIntoWordsAndNumbers) {
  const Splitter split(as_list({"fire_1", "fire_2", "axe_1", "axe_2", "fire_a", "axe_a", "fireaxe"}));
  for (const auto& [name, words] : {std::pair("fireaxe-fires/firea", "fire axe fires fire a"),
                                    {"HUDFont2x", "HUD Font 2 x"},
                                    {"route0084712.é", "route 0 084 712 é"},
                                    {"__", ""}}) {
    std::vector<std::string_view> pieces;
    for (const Piece piece : split(name)) pieces.push_back(piece.in(name));
    EXPECT_EQ(fmt::format("{}", fmt::join(pieces, " ")), words);
  }
}

// If they did, chances would be too high.
TEST(Guess, LikelihoodsNeverAddUpToMoreThanOne) {
  const NameModel model({as_list({"a", "a_b", "b_a", "ab", "a_1", "b1", "1", "b_b", "_a"}), as_list({"ba"}), {"a_?w"}},
                        false);
  Likelihoods sums{};
  list_candidates({{parse_pattern("?1?{0,6}", {{parse_set("ab1_", {})}})}}, [&](std::string_view name) {
    std::ranges::transform(model.appraise(name).likelihoods, sums, sums.begin(), std::plus());
  });
  for (const double sum : sums) {
    EXPECT_LE(sum, 1);
    EXPECT_GT(sum, 0.15);
  }
}

TEST_P(EveryBackend, GuessesNames) {
  if (GetParam() == "interpreter" || GetParam() == "neon") GTEST_SKIP() << "too slow";
  const auto targets = targets_for("fnv1a-32");
  for (const char* name : {"sack_wet", "gear_07"}) plant(*targets, name);
  GuessJob job(targets, {as_list({"sack_01", "sack_02", "gear_01", "gear_02", "gear_wet"})});
  found_by(job, device);
  EXPECT_EQ(job.answers().at(0).hit.candidate, "sack_wet");
  EXPECT_EQ(job.answers().at(1).hit.candidate, "gear_07");
}

// Each needs what the one before it brings: a new head, and then a new word.
TEST(Guess, BuildsOnItsFinds) {
  const Names known = mill_names(200), hidden = {"prop_cart_wheel_03", "prop_cart_wheel_sack_03",
                                                 "prop_cart_wheel_sack_gear_03", "prop_cart_wheel_sack_gear_sail_03"};
  const Arguments rest = {"--known", write_rows("known", known), "--limit", "30000000"};
  EXPECT_EQ(lines_of(guess(Arguments{write_rows("all", hidden, "{0}\n")} + rest).out).size(), hidden.size());
  EXPECT_EQ(guess(Arguments{joaat_of(hidden.back())} + rest).out, "");
}

TEST(Guess, TakesWordsFromADictionary) {
  const Arguments search = {joaat_of("sfx_quaxmyrr_wet_07"), "--known", write_rows("known", mill_names(200)), "--limit",
                            "3000000"};
  EXPECT_EQ(guess(search).exit_code, 1);
  EXPECT_TRUE(mentions(guess(search + Arguments{"--words", write_scratch("words", "bog\nquaxmyrr\n")}).out,
                       ",sfx_quaxmyrr_wet_07\n"));
}

// No word of the family's name is known or English, and each member alone is less likely than a collision.
TEST(Guess, PatternsSteerItAndSiblingsFollow) {
  const Names known = mill_names(300), hidden = {"vo_Zxqvelk_wheel_wet_03", "vo_Zxqvelk_sack_07", "sfx_Zxqvelk_lod_02"};
  const Arguments search = {write_rows("hidden", hidden, "{0}\n"),
                            "--known",
                            write_rows("known", known),
                            "--limit",
                            "10000000",
                            "-o",
                            scratch("out")};
  EXPECT_EQ(guess(search).out, "");
  const Finished run = guess(search + Arguments{"?(vo|fx)_Zxqvelk_?w"});
  EXPECT_EQ(sorted_lines(run.out), sorted_lines(read_file(write_rows("expected", hidden))));
  EXPECT_TRUE(mentions(guess(search + Arguments{"?w_Zxqvelk_?w"}).out, ",sfx_Zxqvelk_lod_02\n"));
  EXPECT_EQ(read_file(scratch("out")), run.out);
  EXPECT_TRUE(mentions(guess(search + Arguments{"vo_Zxqvelk"}).err, "has no ?w"));
}

TEST(Guess, SiblingsVouchForAWordButNotForAHeadThatMayCollide) {
  const std::vector<Suspect> targets(400, {0x1p-32, 0x1p-32});
  const auto support_for = [&](Trait::Kind kind, float chance) {
    const std::array traits = {Trait{1, 1, chance, 1e-3F, kind, false}, Trait{1, 2, chance, 1e-3F, kind, false},
                               Trait{1, 3, chance, 1e-3F, kind, false}};
    const Support support =
        support_of({{traits.data(), 0, 0}, {&traits[1], 1, 1}, {&traits[2], 2, 2}}, 3, targets, false);
    return support.for_hits[0] / (support.for_hits[0] + support.for_untried[0] + targets[0].evidence);
  };
  EXPECT_GT(support_for(Trait::Kind::word, 1e-10F), 0.99);
  EXPECT_LT(support_for(Trait::Kind::head, 1e-10F), 0.1);
  EXPECT_GT(support_for(Trait::Kind::head, 1e-7F), 0.98);
}

// With 22 bits, every target has collisions. Half of them have no true name to find.
TEST(Guess, ChancesAreHonest) {
  const Names names = mill_names(900), known(names.begin(), names.begin() + 500);
  Names hidden(names.begin() + 500, names.end());
  for (size_t i = 0; i < 400; ++i) hidden.push_back(fmt::format("unlike any {}", i));
  const auto answers = answers_of(guess({write_rows("hidden", hidden, "{0}\n"), "--known", write_rows("known", known),
                                         "--digest-mask", "003fffff", "--limit", "10000000", "--json"}));
  double promised = 0, right = 0, sure_but_wrong = 0;
  for (const auto& [digest, answer] : answers) {
    const bool is_right = std::ranges::count(hidden, answer["text"].get<std::string>()) != 0;
    promised += answer["chance"].get<double>();
    right += is_right;
    sure_but_wrong += !is_right && answer["chance"] > 0.99;
  }
  EXPECT_GT(answers.size(), 700);
  EXPECT_GT(right, 390);
  EXPECT_NEAR(promised, right, 20);
  EXPECT_LE(sure_but_wrong, 2);
}

TEST(Guess, NamesMostOfARealListsHiddenTenth) {
  NEEDS_SHARED_DATA();
  std::string list;
  std::map<std::string, std::string> hidden;
  std::mt19937 random(5);
  for (const std::string& line : lines_of(read_text(shared("data/names/gta-joaat.csv")))) {
    const bool hides = random() % 10 == 0;
    if (hides) hidden[ascii_lower(line.substr(2, 8))] = line.substr(11);
    list += (hides ? line.substr(0, 11) : line) + '\n';
  }
  size_t right = 0;
  for (const auto& [digest, answer] :
       answers_of(guess({write_scratch("list", list), "--limit", "200000000", "--json"}, "joaat-lower")))
    right += size_t(ascii_lower(answer["text"].get<std::string>()) == ascii_lower(hidden[digest]));
  EXPECT_GT(right, hidden.size() * 7 / 10);
}

TEST(GuessCli, ReadsEveryListFormat) {
  const Names names = mill_names(203), known(names.begin(), names.end() - 3), hidden(names.end() - 3, names.end());
  const Names expected = sorted_lines(read_file(write_rows("expected", hidden)));
  const Path targets = write_rows("targets", hidden, "0x{0},\r\n");
  for (const char* form : {"{0} {1}\n", "0x{0},{1}\r\n", "{1},{0}\n", "{0}:{1}\n", "# a name\n{1}\n\n",
                           "\"{0}\";\"{1}\"\n", "{0}\t{1}\n"}) {
    const Finished run = guess({targets, "--quiet", "--known", write_rows("known", known, form)});
    EXPECT_EQ(sorted_lines(run.out), expected) << form;
    EXPECT_EQ(std::pair(run.exit_code, run.err), std::pair(0, std::string())) << form;
  }
  std::string signed_list = "\xef\xbb\xbfHash,String,Note\n";
  for (const std::string& name : names)
    signed_list +=
        fmt::format("{},{},old\n", int(std::stoul(joaat_of(name), nullptr, 16)), name == hidden[0] ? "" : name);
  EXPECT_EQ(guess({write_scratch("list", signed_list), "--decimal"}).out,
            fmt::format("{},{}\n", int(std::stoul(joaat_of(hidden[0]), nullptr, 16)), hidden[0]));
}

TEST(GuessCli, SaysWhatIsWrongAndLeavesThePotfileAlone) {
  const Path known = write_rows("known", mill_names(50));
  for (const auto& [arguments, reason] : {std::pair(Arguments{"846bc2dc"}, "--known"),
                                          {{known}, "a row with no name"},
                                          {{"846bc2dc", "--known", write_scratch("empty", "")}, "has no names"},
                                          {{"846bc2dc", "--known", "absent.csv"}, "absent.csv"},
                                          {{"846bc2dc846bc2dc", "--known", known}, "16 hex digits"},
                                          {{"846bc2dc", "--known", known, "--shard", "0/2"}, "--shard"}}) {
    const Finished run = guess(arguments);
    EXPECT_EQ(run.exit_code, 255);
    EXPECT_TRUE(mentions(run.err, reason));
  }
  const std::string name = "sfx_stone_lod_07", digest = to_hex(Expression("md5").reference(name));
  const Finished run = guess({digest, "--known", known, "--limit", "20000000"}, "md5");
  EXPECT_TRUE(mentions(run.err, "do not give their hashes"));
  EXPECT_EQ(run.out, digest + "," + name + "\n");
  EXPECT_FALSE(exists(scratch("data/quern/quern.potfile")));
}

// The first release guessed in another order, so all that counts of its job is its hits.
TEST(GuessCli, GoesOnFromTheJobsOfEveryRelease) {
  const Arguments search = {"tests/samples/names.csv", "--limit", "20000000", "--all"};
  const Names whole = sorted_lines(guess(search).out);
  EXPECT_GE(whole.size(), 10);
  for (const std::string version : {"1", "2"}) {
    std::filesystem::copy("tests/samples/guess-jobs-" + version, scratch("state/quern/jobs"),
                          std::filesystem::copy_options::recursive);
    const Bytes log =
        read_file(std::filesystem::directory_iterator("tests/samples/guess-jobs-" + version)->path() / "hits");
    const Finished stopped = guess(search + Arguments{"--time", "1ms"});
    EXPECT_TRUE(mentions(stopped.err, "resuming"));
    for (size_t at = 0, length = 0; at < log.size(); at += 4 + length)
      EXPECT_TRUE(mentions(stopped.out,
                           ',' + log.substr(at + 12, (length = from_little_endian(log.substr(at, 4))[0]) - 8) + '\n'));
    const Names resumed = sorted_lines(guess(search).out);
    EXPECT_TRUE(std::ranges::includes(resumed, whole)) << version;
  }
}

TEST(GuessCli, FindRanksItsCollisions) {
  const Arguments search = {"find",
                            "--device",
                            "cpu",
                            "-m",
                            "java",
                            "--all",
                            "--known",
                            write_rows("known", mill_names(200), "{1}\n"),
                            to_hex(Expression("java").reference("sfx_stone_wet_07")),
                            "sfx_?a?{5}_wet_07"};
  const Names lines = lines_of(quern(search + Arguments{"--chances"}).out);
  ASSERT_GT(lines.size(), 20);
  EXPECT_TRUE(mentions(lines[0], ":sfx_stone_wet_07:0.9") || mentions(lines[0], ":sfx_stone_wet_07:1.0")) << lines[0];
  const auto second = nlohmann::json::parse(lines_of(quern(search + Arguments{"--json"}).out).at(1));
  EXPECT_EQ(second["rank"], 2);
  EXPECT_LT(second["chance"], 0.01);
}

}  // namespace
}  // namespace quern::test
