// `quern table` as people and scripts use it.
#include <fcntl.h>
#include <sched.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/text.h"
#include "hash/expression.h"
#include "support/tables.h"

namespace quern::test {
namespace {

using namespace hash;

namespace fs = std::filesystem;

const std::string small_table = "md5_numeric#1-4_0_30x600_0.rt", of_1234 = "81dc9bdb52d04dc20036dbd8313ed055";
const Path table_samples = "tests/samples/table-1";

Arguments table_make(const std::string& operands, const std::string& folder = "tables") {
  Arguments arguments = {"table", "make", "--dir", scratch(folder)};
  for (const std::string_view operand : split(operands, ' ')) arguments.emplace_back(operand);
  return arguments;
}

Path make_small_table() { return lines_of(quern(table_make("md5 numeric 1 4 0 30 600 0")).out).at(0); }

std::string table_target(const std::string& text, const std::string& hash = "md5") {
  return to_hex(Expression(hash).reference(text));
}

nlohmann::json table_event(const Finished& run, size_t from_last = 0) {
  const std::vector<std::string> lines = lines_of(run.out);
  return nlohmann::json::parse(lines.at(lines.size() - 1 - from_last));
}

std::vector<std::string> names_in(const Path& folder) {
  std::vector<std::string> names;
  std::error_code missing;
  for (const Path& file : fs::directory_iterator(folder, missing)) names.push_back(file.filename());
  return sorted(names);
}

testing::AssertionResult is_refused(const Arguments& arguments, const std::string& reason) {
  const Finished run = quern(arguments);
  return run.exit_code == 255 ? mentions(run.err, reason) : testing::AssertionFailure() << run.exit_code << run.err;
}

TEST(TableCli, MakesChecksAndFinds) {
  const Finished made = quern(table_make("md5 numeric 1 4 0 30 600 0 --json", "a \"b\\"));
  const Path table = scratch("a \"b\\") / small_table;
  EXPECT_TRUE(mentions(made.err, "expect 9.60 kB in about") && mentions(made.err, "69.6%"));
  EXPECT_EQ(table_event(made, 1)["path"], table.string());
  EXPECT_EQ(table_event(made)["status"], "finished");
  EXPECT_EQ(table_event(made)["tested"], "17400");
  EXPECT_EQ(names_in(table.parent_path()), std::vector{small_table});
  EXPECT_EQ(quern({"jobs"}).out, "");
  EXPECT_EQ(table_event(quern({"table", "check", table, "--json"}), 1)["recomputed"], "600");

  const Path targets =
      write_scratch("targets", "\xef\xbb\xbf" + of_1234 + "\r\n\r\n" + table_target("2026") + "  -\r\n");
  const Finished found = quern({"table", "find", targets, table.parent_path()});
  EXPECT_EQ(std::pair(found.exit_code, found.out), std::pair(1, of_1234 + ":1234\n"));
  EXPECT_EQ(read_file(scratch("data/quern/quern.potfile")), found.out);
  EXPECT_TRUE(mentions(quern({"table", "find", of_1234, table}).err, "the potfile solves 1"));
  EXPECT_EQ(table_event(quern({"table", "find", table_target("42"), table, "--json"}), 1)["text"], "42");
}

TEST(TableCli, ReadsUnsortedAndCompactTablesAndSortsThem) {
  const Bytes expected = read_file(make_small_table());
  for (const std::string& name : {small_table, small_table + "c"}) {
    const Path table = write_scratch(name + "-folder/" + name, read_file(table_samples / name));
    EXPECT_EQ(quern({"table", "find", of_1234, table, "--potfile-disable"}).out, of_1234 + ":1234\n");
    const Finished checked = quern({"table", "check", table});
    EXPECT_TRUE(name == small_table ? checked.exit_code == 1 && mentions(checked.out, "not sorted")
                                    : checked.exit_code == 0);
    EXPECT_TRUE(read_file(lines_of(quern({"table", "sort", table}).out).at(0)) == expected);
  }
}

TEST(TableCli, TellsOfDamage) {
  const Path table = make_small_table();
  Bytes bytes = read_file(table);
  bytes[300 * 16] ^= 1;
  replace_file(table, bytes);
  const Finished checked = quern({"table", "check", table});
  EXPECT_TRUE(checked.exit_code == 1 && mentions(checked.out, "chain 300 starts at"));
  EXPECT_TRUE(mentions(quern({"table", "find", of_1234, table}).err, "chain 300 starts at"));
  replace_file(table, bytes.substr(0, 9590));
  EXPECT_EQ(table_event(quern({"table", "check", table, "--json"}))["valid"], false);
  EXPECT_TRUE(is_refused({"table", "find", of_1234, table}, "is cut short: it has 9590 bytes"));
  EXPECT_TRUE(is_refused({"table", "find", of_1234, write_scratch(small_table + "c", bytes)}, "as an .rtc file does"));
  EXPECT_TRUE(is_refused({"table", "check", write_scratch("mine.rt", bytes)}, "is not named HASH_CHARSET"));

  // In a folder, the good tables are still used.
  quern(table_make("md5 numeric 1 4 0 30 601 0"));
  quern(table_make("ntlm numeric 1 4 0 30 10 0"));
  EXPECT_TRUE(is_refused({"table", "find", of_1234, scratch("tables")}, "both md5 and ntlm"));
  const Finished found = quern({"table", "find", "-m", "0", of_1234, scratch("tables"), "--potfile-disable"});
  EXPECT_TRUE(found.exit_code == 0 && mentions(found.err, "passed over"));
}

TEST(TableCli, RefusesWhatCannotBeMade) {
  for (const auto& [operands, reason] : std::vector<std::pair<std::string, std::string>>{
           {"md5 byte 8 8 0 30 600 0", "2^64 texts or more"},
           {"md5 numeric 1 99999999999 0 30 600 0", "2^64 texts or more"},
           {"md5 byte 1 7 0 30 10000000000000000 0", "needs 240 PB of disk"},
           {"crc32 numeric 1 4 0 30 600 0", "needs 64 or more"},
           {"10 numeric 1 4 0 30 600 0", "salt"},
           {"md5 digits 1 4 0 30 600 0", "no charset 'digits'"},
           {"md5 ../numeric 1 4 0 30 600 0", "no name of a charset"},
           {"md5 numeric 4 1 0 30 600 0", "lengths 4 to 1"},
           {"md5 numeric 1 4 32768 30 600 0", "index is from 0 to 32767"},
           {"md5 numeric 1 4 0 1 600 0", "length is from 2"},
           {"md5 numeric 1 4 0 30 many 0", "CHAINS many"},
           {"md5 numeric 1 4 0 30 600 18", "beyond the 11110 texts"},
           {"md5 numeric 1 4 0 30 600", "CHAINS PART"},
           {"md5 numeric 1 4 --success 100%", "less than 100%"},
           {"md5 numeric 1 4 0 30 600 0 --shard 0/2", "a PART of its own"},
           {"md5 numeric 1 4 0 30 600 0 --device cuda:99", "cuda:99"}}) {
    EXPECT_TRUE(is_refused(table_make(operands), reason)) << operands;
    EXPECT_EQ(names_in(scratch("tables")), Arguments{}) << operands;
  }
}

TEST(TableCli, ReplacesATableOnlyWhenAsked) {
  const Path table = write_scratch("tables/" + small_table, "mine");
  EXPECT_TRUE(is_refused(table_make("md5 numeric 1 4 0 30 600 0"), "exists"));
  EXPECT_EQ(quern(table_make("md5 numeric 1 4 0 30 600 0 --perfect")).exit_code, 0);
  EXPECT_TRUE(is_refused(table_make("md5 numeric 1 4 0 30 600 0 --perfect"), "x330_0.rt exists"));
  EXPECT_EQ(read_file(table), "mine");
  EXPECT_EQ(quern(table_make("md5 numeric 1 4 0 30 600 0 --fresh")).exit_code, 0);
  EXPECT_TRUE(is_refused({"table", "sort", "--perfect", table}, "x330_0.rt exists"));
  EXPECT_EQ(read_file(table).size(), 9600);
}

TEST(TableCli, TakesOwnCharsetsAndHashes) {
  write_scratch("tables/charset.txt", "# mine\r\nbyte = []\r\n\r\nodd-x1\t= [ ]=#x[]  \r\n");
  const Path source =
      write_scratch("hash.c", "u64 hash(bytes t) { u64 s = 1; for (u8 c : t) s = s * 1099511628211 + c; return s; }");
  const std::string digest = lines_of(quern({"hash", "--hash-source", source, "[ ]"}).out).at(0);
  const Path own = lines_of(quern(table_make("odd-x1 3 3 0 2 216 0") + Arguments{"--hash-source", source}).out).at(0);
  EXPECT_TRUE(is_refused({"table", "find", digest, own}, "--hash-source"));
  EXPECT_EQ(quern({"table", "find", digest, own, "--hash-source", source}).out, digest + ":[ ]\n");

  const std::string nested = "sha1(md5(x)+\"/_\")", target = table_target("#=", nested);
  const Path table = lines_of(quern(table_make(nested + " odd-x1 1 2 0 5 42 0")).out).at(0);
  EXPECT_EQ(quern({"table", "find", target, table}).out, target + ":#=\n");
}

TEST(TableCli, SuggestsCommandsAndMakesNothing) {
  const auto plan = table_event(quern(table_make("md5 ascii-32-95 1 8 --success 99% --json --device cpu")), 1);
  EXPECT_NEAR(plan["success"], 0.9905, 0.0005);
  EXPECT_EQ(plan["tables"][1]["index"], 3);
  EXPECT_TRUE(mentions(plan["tables"][0]["command"], "quern table make md5 ascii-32-95 1 8 0 190000 "));
  EXPECT_EQ(table_event(quern(table_make("md5 numeric 1 4 0 30 600 0 --dry-run --json")), 1)["bytes"], 9600);
  EXPECT_FALSE(fs::exists(scratch("tables")));
}

u64 tested_by_the_saved_job() {
  const std::vector<std::string> lines = lines_of(quern({"jobs", "--json"}).out);
  return lines.size() < 2 ? 0 : std::stoull(nlohmann::json::parse(lines[0]).value("tested", "0"));
}

// One core and a low duty make a run long enough to kill, at little cost.
void kill_after_progress(const Arguments& command, int signal) {
  const u64 before = tested_by_the_saved_job();
  Process process(Arguments{"taskset", "-c", std::to_string(sched_getcpu())} + quern_command(command) +
                  Arguments{"--device", "cpu", "--duty", "5%", "--checkpoint-every", "10ms"});
  ASSERT_TRUE(eventually([&] { return tested_by_the_saved_job() > before; }));
  process.signal(signal);
  ASSERT_EQ(process.wait().exit_code, signal == SIGKILL ? -SIGKILL : 2);
}

TEST(TableCli, MakesTheSameBytesThroughKills) {
  const std::string operands = "md5 loweralpha 1 6 1 500 40000 2", name = "md5_loweralpha#1-6_1_500x40000_2.rt";
  quern(table_make(operands, "calm"));
  const Path table = write_scratch("tables/" + name, "the old one"), draft = table.string() + ".draft";
  kill_after_progress(table_make(operands + " --fresh"), SIGKILL);
  for (const int signal : {SIGTERM, SIGKILL}) kill_after_progress(table_make(operands), signal);
  EXPECT_EQ(read_file(table), "the old one");
  EXPECT_TRUE(is_refused({"table", "check", draft}, "is not finished"));

  // As if the disk had lost some of what the checkpoint counts.
  replace_file(draft, read_file(draft).replace(64 + 8 * 10, 800, 800, '\0'));
  const Finished resumed = quern({"resume", "--duty", "100%"});
  EXPECT_TRUE(mentions(resumed.err, "resuming"));
  EXPECT_TRUE(read_file(table) == read_file(scratch("calm") / name));
  EXPECT_EQ(names_in(scratch("tables")), std::vector{name});
  EXPECT_EQ(quern({"jobs"}).out, "");
}

TEST(TableCli, WaitsALittleForAnotherProcessToLetGo) {
  std::optional<File> held(std::in_place, write_scratch("tables/" + small_table + ".draft", ""), O_RDWR);
  ASSERT_TRUE(held->try_lock());
  EXPECT_TRUE(is_refused(table_make("md5 numeric 1 4 0 30 600 0"), "another process is making"));
  Process waiting(quern_command(table_make("md5 numeric 1 4 0 30 600 0")));
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  held.reset();
  EXPECT_EQ(waiting.wait().exit_code, 0);
}

TEST(TableCli, SharesATableAmongRanks) {
  if (!is_installed("mpirun") || !exists(built("libquern-mpi.so"))) GTEST_SKIP() << "MPI is not installed";
  const std::string operands = "md5 loweralpha 1 6 0 500 40000 0 --device cpu --duty 25%";
  const Arguments mpirun = {
      "mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl", "self,vader", "-n",
      "2"};
  const Finished shared = Process(mpirun + quern_command(table_make(operands + " --mpi"))).wait();
  ASSERT_EQ(shared.exit_code, 0) << shared.err;
  EXPECT_TRUE(read_file(lines_of(shared.out).at(0)) ==
              read_file(lines_of(quern(table_make(operands, "alone")).out).at(0)));
}

TEST(TableCli, GoesOnWithALookUp) {
  std::string targets;
  for (int k = 0; k < 20000; ++k)
    targets += table_target(fmt::format("{}{}", k % 50 == 0 ? "" : "absent", k / 50 + k % 50 * 1000)) + '\n';
  const Arguments look_up = {"table", "find", write_scratch("targets", targets), table_samples / small_table,
                             "--potfile-disable"};
  const std::vector<std::string> expected = sorted_lines(quern(look_up).out);
  ASSERT_GT(expected.size(), 300);
  kill_after_progress(look_up, SIGKILL);
  for (const bool is_from_the_first_release : {false, true}) {
    if (is_from_the_first_release)
      fs::copy(table_samples / "jobs", scratch("state/quern/jobs"), fs::copy_options::recursive);
    const Finished resumed = quern(look_up);
    EXPECT_TRUE(mentions(resumed.err, "resuming"));
    EXPECT_EQ(sorted_lines(resumed.out), expected);
  }
}

TEST(TableCli, GoesOnWithADraftOfTheFirstRelease) {
  Bytes draft = read_file(table_samples / (small_table + ".draft"));
  const Path path = write_scratch("tables/" + small_table + ".draft", draft.replace(12, 1, "2"));
  EXPECT_TRUE(is_refused(table_make("md5 numeric 1 4 0 30 600 0"), "newer version"));
  replace_file(path, draft.replace(12, 1, "1"));
  const Finished resumed = quern(table_make("md5 numeric 1 4 0 30 600 0"));
  EXPECT_TRUE(mentions(resumed.err, "resuming"));
  EXPECT_EQ(table_event(quern({"table", "check", scratch("tables"), "--json"}))["valid"], true);
}

}  // namespace
}  // namespace quern::test
