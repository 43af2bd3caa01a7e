// Our lines and AutoPrimeNet's parsers. QUERN_AUTOPRIMENET names a copy of its autoprimenet.py.
#include "gimps/work_line.h"
#include "support/harness.h"

namespace quern::test {
namespace {

TEST(AutoPrimeNet, ReadsOurResultsAndWeReadItsLines) {
  const std::string source = environment("QUERN_AUTOPRIMENET"), id = std::string(32, 'A');
  if (source.empty() || !is_installed("python3")) GTEST_SKIP() << "it needs QUERN_AUTOPRIMENET and python3";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"Cert=" + id + ",1,2,127,-1,3", "M127 certification hash value"},
      {"Factor=" + id + ",86000063,35,36", "M86000063 has a factor: 61920045361 (TF:35-36), AID: " + id},
      {"Factor=N/A,86000063,36,40", "M86000063 no factors from 2^36 to 2^40"},
      {"PRP=" + id + ",1,2,2207,-1,60,0", "M2207 is not prime.  RES64:"},
      {"PRP=N/A,1,2,1063,-1,\"1485761479\"", "M1063/1485761479 is a probable prime"},
      {"PRPDC=N/A,1,2,2207,-1,60,0,3,4", "Type-4 RES64:"},
      {"DoubleCheck=" + id + ",2207,60,1", "M2207 is not prime. Res64:"},
      {"Test=N/A,2203,60,1", "M2203 is prime!"},
      {"Pminus1=N/A,1,2,4133,-1,23,2099", "M4133 has a factor: 11173615097 (P-1, B1=23, B2=2099)"},
      {"Pfactor=N/A,1,2,1277,-1,20,1", "M1277 completed P-1"}};
  std::string lines;
  for (const auto& [line, message] : cases) lines += line + '\n';
  write_scratch("M127.cert", '\5' + Bytes(15, '\0'));
  write_scratch("worktodo.txt", lines);
  ASSERT_EQ(quern({"prime", "work", "--device", "cpu", "--dir", scratch("")}).exit_code, 0);

  const Finished run =
      Process({"python3", "tests/gimps/autoprimenet.py", source, scratch("results.txt"), write_scratch("lines", lines)})
          .wait();
  const std::vector<std::string> said = lines_of(run.out);
  ASSERT_EQ(said.size(), 2 * cases.size()) << run.err;
  for (size_t i = 0; i < cases.size(); ++i) {
    EXPECT_TRUE(mentions(said[i], cases[i].second));
    EXPECT_TRUE(said[i].starts_with("dropped:")) << "it knows quern now, so docs/gimps.md and our warning are outdated";
    const std::string& respelled = said[cases.size() + i];
    EXPECT_TRUE(gimps::parse_work_line(respelled.substr(respelled.find(' ')))
                    ->asks_the_same_as(*gimps::parse_work_line(cases[i].first)))
        << respelled;
  }
}

}  // namespace
}  // namespace quern::test
