#include <nlohmann/json.hpp>
#include <regex>

#include "bench/ceiling.h"
#include "codegen/gpu_source.h"
#include "gpu/nvrtc.h"
#include "ir/passes.h"
#include "search/iterated_hash.h"
#include "support/harness.h"

namespace quern::test {
namespace {

using namespace bench;
using namespace codegen;
using namespace gpu;
using namespace hash;
using namespace ir;
using namespace search;

// "HASH PART" for each figure of a run on the CPU.
std::vector<std::string> benched(const Arguments& arguments) {
  const Finished run = quern(Arguments{"bench", "--device", "cpu", "--time", "10ms", "--json"} + arguments);
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_TRUE(mentions(run.err, "its ceilings are not known"));
  std::vector<std::string> figures;
  for (const std::string& line : lines_of(run.out)) {
    const auto event = nlohmann::json::parse(line);
    if (event["event"] != "bench") continue;
    EXPECT_GT(event["rate"].get<double>(), 0) << line;
    EXPECT_EQ(event["device"], "cpu");
    EXPECT_FALSE(event.contains("ceiling"));
    figures.push_back(event["hash"].get<std::string>() + ' ' + event["work"].get<std::string>());
  }
  return figures;
}

TEST(Bench, MeasuresEachPartThatSuitsAHash) {
  EXPECT_EQ(benched({"-m", "sha1"}), (Arguments{"sha1 find-pattern", "sha1 near-sentences", "sha1 near-pattern",
                                                "sha1 chain", "sha1 find-targets", "sha1 find-rules", "sha1 pow",
                                                "sha1 git", "sha1 table-make", "sha1 table-find"}));
  EXPECT_EQ(benched({"-m", "crc32"}), (Arguments{"crc32 find-pattern"}));
  EXPECT_EQ(benched({"-m", "pbkdf2-sha1"}).size(), 1);
}

TEST(Bench, MeasuresOnlyThePartsThatAreNamed) {
  EXPECT_EQ(benched({"prime", "git"}),
            (Arguments{"sha1 git", "sha256 git", "2^216091-1 prime-test", "2^216091+1 prime-wagstaff",
                       "2^216091-1 prime-stage1", "2^216091-1 prime-stage2"}));
  EXPECT_TRUE(mentions(quern({"bench", "--device", "cpu", "fin"}).err, "'fin' is not a part; they are find-pattern, "));
  EXPECT_TRUE(mentions(quern({"bench", "--device", "cpu", "git", "-m", "md5"}).err, "none of these parts suits md5"));
}

TEST(Bench, KeepsItsColumns) {
  const std::string out = quern({"bench", "--device", "cpu", "--time", "10ms", "-m", "md5", "chain"}).out;
  EXPECT_TRUE(std::regex_match(out, std::regex("cpu       md5           chain           [ 0-9.]{5} [kMG]H/s\n")))
      << out;
}

Staged chain_for_nvidia(std::string_view hash) {
  return stage(optimize(iterated_hash(*hash_named(hash)).advance, {.sums = ir::Sums::varying_by_multiply}));
}

// RFC 1321 gives each of 64 steps one function of three words and one rotation. In a chain, the first step's function
// has only constants, and the second's has one word.
TEST(Ceiling, CountsMd5AsItsSpecificationDoes) { EXPECT_EQ(min_instructions(chain_for_nvidia("md5")).logic, 126); }

TEST(Ceiling, CountsNoMoreThanNvidiasCompilerMakes) {
  if (!is_installed("cuobjdump") || !is_installed("nvdisasm")) GTEST_SKIP() << "cuobjdump or nvdisasm is not installed";
  for (const char* hash : {"md5", "sha1", "sha256", "sha3-256"}) {
    const Staged staged = chain_for_nvidia(hash);
    const Path binary =
        write_scratch("kernel.cubin", Nvrtc(90, 99000).compile(print_kernel(staged, {}, Dialect::cuda)));
    const std::vector<std::string> listing = lines_of(Process({"cuobjdump", "-sass", binary}).wait().out);
    const std::regex logic(" (LOP3|SHF|LEA|PRMT|IADD3)[ .]");
    const auto made = double(std::ranges::count_if(listing, [&](auto& line) { return regex_search(line, logic); }));
    EXPECT_LE(min_instructions(staged).logic, made) << hash;
    EXPECT_GE(min_instructions(staged).logic, 0.8 * made) << hash;
  }
}

// NVIDIA gives an H100 33.5 T single-precision instructions a second, one for each lane and clock, and 3.35 TB/s.
TEST(Ceiling, FollowsTheCard) {
  CardLimits card{90, 132, 1.98e9, 3.35e12, 50 << 20};
  EXPECT_NEAR(ceiling_of({10, 100}, card)->rate, 33.5e12 / 100, 1e9);
  EXPECT_EQ(ceiling_of({10, 100}, card)->limit, "issue");
  EXPECT_NEAR(ceiling_of({100, 150}, card)->rate, 33.5e12 / 2 / 100, 1e9);
  EXPECT_EQ(ceiling_of({100, 150}, card)->limit, "logic pipe");
  EXPECT_DOUBLE_EQ(ceiling_of_traffic(335'000'000, 60 << 20, card)->rate, 10'000);
  EXPECT_FALSE(ceiling_of_traffic(335'000'000, 40 << 20, card));
  EXPECT_FALSE(ceiling_of({}, card));
  card.capability = 120;
  EXPECT_EQ(ceiling_of({100, 150}, card)->limit, "issue");
  card.capability = 61;
  EXPECT_FALSE(ceiling_of({100, 150}, card));
}

TEST(Peers, AbsentOnesAreNamedAndTheirEarlierFiguresMarked) {
  const Path figures = scratch("figures.tsv"), chart = scratch("chart.svg");
  const auto run_beside = [&](const std::string& hashcat) {
    return Process({"env", "QUERN=" + quern_command({})[0], "FIGURES=" + figures.string(), "HASHCAT=" + hashcat,
                    "SECONDS_EACH=0.05", "bench/peers.sh", "cpu", ".", "md5"})
        .wait();
  };
  // In the form of hashcat 6.2.6's status lines.
  const Path mock = write_scratch("hashcat",
                                  "#!/bin/sh\n[ $1 = --version ] && echo v6.2.6 || printf "
                                  "'STATUS\\t3\\tSPEED\\t157490000\\t1000\\tEXEC_RUNTIME\\t13.1\\t\\n'\n");
  std::filesystem::permissions(mock, std::filesystem::perms::owner_all);
  EXPECT_TRUE(mentions(run_beside(mock).out, " 157 MH/s"));
  EXPECT_TRUE(mentions(Process({"bench/chart.sh", figures, chart}).wait().out, "| hashcat v6.2.6 157 MH/s |"));

  const Finished alone = run_beside(scratch("absent"));
  EXPECT_EQ(alone.exit_code, 0) << alone.err;
  EXPECT_TRUE(mentions(alone.out, "not found"));
  EXPECT_TRUE(mentions(Process({"bench/chart.sh", figures, chart}).wait().out, "| hashcat v6.2.6 157 MH/s † |"));
  EXPECT_EQ(lines_of(read_file(figures)).size(), 3);
  EXPECT_TRUE(mentions(read_file(chart), "separate run"));
}

}  // namespace
}  // namespace quern::test
