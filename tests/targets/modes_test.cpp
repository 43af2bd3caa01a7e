// hashcat's modes, and their lines in a potfile.
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "schemes/catalog.h"
#include "support/finding.h"
#include "targets/potfile.h"

namespace quern::test {
namespace {

std::string solved_by(const std::string& potfile, const char* hash, const std::string& line,
                      const TargetSyntax& syntax = {}) {
  Targets targets{schemes::expression_named(hash), syntax};
  targets.add(line);
  const auto solutions = read_potfile(write_scratch("pot", potfile), targets);
  return solutions.empty() ? "" : potfile_line(targets, solutions[0]);
}

void expect_found(const std::shared_ptr<Device>& device, const char* hash, const std::string& line,
                  const std::string& text) {
  const auto targets = targets_for(hash);
  targets->add(line);
  FindJob job(targets, space_of(text.substr(0, text.size() - 1) + "?l"));
  EXPECT_EQ(found_by(job, device), (Found{{0, text}})) << hash;
}

TEST(Modes, SolveTheirPublishedExamplesAndWriteThemAsHashcatDoes) {
  std::set<std::string> covered;
  take_good_lines("tests/samples/hashcat-modes.tsv", nullptr, [&](std::string_view row) {
    const auto fields = split(row, '\t');
    const std::string mode(fields.at(0)), target(fields.at(1)), line = target + ':' + std::string(fields.at(2));
    EXPECT_NO_THROW(EXPECT_EQ(solved_by(line, mode.c_str(), target), line)) << mode;
    covered.insert(mode);
  });
  for (int mode = 0; mode < 40000; ++mode)
    if (!hashcat_mode(std::to_string(mode)).expression.empty()) {
      EXPECT_TRUE(covered.contains(std::to_string(mode))) << mode;
    }
}

TEST(Modes, TakeASeedOf64Bits) {
  expect_found(cpu(), "34200", "ef3014941bf1102d:837163b2348dfae1", "hashcat");
  expect_found(cpu(), "murmur64a(x, 0x837163b2348dfae1)", "ef3014941bf1102d", "hashcat");
  expect_found(cpu(), "34200", "73f8142b4326d36a:00000000", "hashcat");
  expect_found(cpu(), "34211", "73f8142b", "hashcat");
  expect_found(cpu(), "28000", "65c1f848fe38cce6:4260950400318054", "hashcat");
}

// The digests are from Python's hmac and hashlib.
TEST_P(EveryBackend, TakesLongSaltsAndHmacMessages) {
  const std::string salt = ':' + std::string(longest_salt, '7');
  expect_found(device, "150", "a9ce256d094349ceb06c98a01d87f6a4a7f1c1f1" + salt, "barley");
  if (!compiles_slowly()) expect_found(device, "20", "5a655acafd8f6c427dc29d22240ae172" + salt, "barley");
  EXPECT_TRUE(mentions(error_of([&] { targets_for("20")->add(std::string(32, '0') + salt + '7'); }), "limit is 16384"));
}

TEST(Modes, LowerTheUsersOfCachedCredentials) {
  const auto digest_for = [](const std::string& user) { return to_hex(Expression("1100").reference("fig", {user})); };
  for (const auto& [given, lower] : {std::pair("Admin", "admin"), {"MÜLLER", "müller"}, {"ИВАН", "иван"}}) {
    const std::string start = digest_for(lower) + ':';
    expect_found(cpu(), "1100", start + given, "fig");
    for (const char* saved : {given, lower})
      EXPECT_EQ(solved_by(start + saved + ":fig", "1100", start + given), start + lower + ":fig");
  }
  // Saved jobs know their targets by the user as it was given.
  const auto now = targets_for("1100"), as_released = targets_for(Expression("1100").name());
  for (const auto& targets : {now, as_released}) targets->add(digest_for("admin") + ":Admin");
  EXPECT_EQ(now->fingerprint(), as_released->fingerprint());
}

TEST(Potfiles, AreReadInDecimalAndPastZeros) {
  const std::string line = "af63dc4c8601ec8c:a";  // FNV's own test value
  for (const std::string& saved : {line, std::string("12638187200555641996:a"), std::string("-5808556873153909620:a"),
                                   line + '\n' + std::string(40, '\0'), "x\n" + std::string(40, '\0') + line + '\n'})
    EXPECT_EQ(solved_by(saved, "fnv1a-64", "12638187200555641996", {.decimal = true}), line);
}

TEST(Potfiles, HaveSaltsAsHashcatReadsThem) {
  for (const auto& [salt, saved] : {std::pair<Bytes, Bytes>("\033:\xff", "\033:\xff"), {"a\n", "$HEX[610a]"}}) {
    const std::string digest = to_hex(Expression("md5").reference("fig" + salt)), line = digest + ':' + saved + ":fig";
    EXPECT_EQ(solved_by(line, "10", digest + ';' + printable(salt), {.separator = ';'}), line);
  }
}

TEST(SkippedTargets, AreCountedAndUnsolvedInGuess) {
  const Path list =
      write_scratch("list", "08b26e99,door_open\n0c892982,door_close\n5141311f,gate_open\nfaa045c2,\nfaa045,\n");
  const Finished run = quern({"guess", "-m", "joaat", list, "--limit", "20000", "--device", "cpu", "--json"});
  const auto done = nlohmann::json::parse(lines_of(run.out).back());
  EXPECT_EQ(std::tuple(run.exit_code, done["solved"], done["skipped"], done["skipped_targets"]),
            std::tuple(1, 1, 1, 1));
}

}  // namespace
}  // namespace quern::test
