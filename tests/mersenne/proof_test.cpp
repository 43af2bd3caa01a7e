// Proofs, cofactors and Wagstaff numbers, as users run them.
#include <csignal>
#include <nlohmann/json.hpp>
#include <random>

#include "base/gcrypt.h"
#include "mersenne/proof_plan.h"
#include "runner/job_store.h"
#include "support/prime_data.h"

namespace quern::test {
namespace {

using namespace runner;

nlohmann::json prime_result(const Arguments& arguments) {
  const Finished run = quern(Arguments{"prime", "--dir", scratch("p")} + arguments);
  EXPECT_EQ(run.exit_code, 0) << run.err;
  return nlohmann::json::parse(run.out);
}

Finished verify_bytes(const Bytes& proof) { return quern({"prime", "verify", write_scratch("given.proof", proof)}); }

std::string low_64_of_power(const Big& exponent, const Big& modulus) {
  Big power;
  mpz_powm(power.get_mpz_t(), Big(3).get_mpz_t(), exponent.get_mpz_t(), modulus.get_mpz_t());
  return fmt::format("{:016x}", u64(mpz_getlimbn(power.get_mpz_t(), 0)));
}

Path residues_of_stopped_test(const Arguments& job) {
  const auto folder = [] { return scratch("p") / saved_jobs(scratch("p")).at(0).id / "residues"; };
  do EXPECT_EQ(quern(job + Arguments{"--time", "20ms", "--slice", "5ms"}).exit_code, 4);
  while (saved_jobs(scratch("p")).at(0).checkpoint->done.size() < 1000);
  return folder();
}

TEST(PrimeProof, OursAreThoseOfTheSharedData) {
  NEEDS_SHARED_DATA();
  // One fault spoils kept residues, which must be replaced.
  for (const auto& [p, power, fault] : {std::tuple("9941", "3", "9941"), {"10007", "5", "2400"}}) {
    const std::string name = fmt::format("{}-{}.proof", p, power);
    const nlohmann::json line = prime_result({p, "--proof", power, "--inject-fault", fault});
    const Bytes theirs = read_file(shared("data/mersenne/" + name));
    EXPECT_TRUE(read_file(scratch("p/proof/" + name)) == theirs) << name;
    EXPECT_EQ(line["proof"], nlohmann::json({{"version", 2},
                                             {"power", std::stoi(power)},
                                             {"hashsize", 64},
                                             {"md5", to_hex(gcrypt_digest(gcrypt_algorithm("MD5"), theirs))}}));
    const Finished check = verify_bytes(theirs);
    EXPECT_EQ(check.exit_code, 0);
    EXPECT_TRUE(mentions(check.out, line["status"] == "P" ? "is a probable prime" : line["res64"].get<std::string>()));
  }
  EXPECT_EQ(std::distance(std::filesystem::recursive_directory_iterator(scratch("p")), {}), 4) << "something is left";
}

TEST(PrimeProof, EveryPowerThatAnExponentAllowsIsMadeAndChecked) {
  for (const u32 p : {5u, 67u, 257u})
    for (u32 power = 1; power <= mersenne::highest_proof_power_for(p); ++power) {
      EXPECT_EQ(prime_result({std::to_string(p), "--proof", std::to_string(power)})["proof"]["power"], power);
      EXPECT_EQ(quern({"prime", "verify", scratch(fmt::format("p/proof/{}-{}.proof", p, power))}).exit_code, 0);
    }
  EXPECT_EQ(mersenne::default_proof_power(59'999'999), 9);
  EXPECT_EQ(mersenne::default_proof_power(136'279'841), 10);
  EXPECT_EQ(mersenne::default_proof_power(240'000'000), 11);
}

TEST(PrimeProof, AChangedOneIsRejected) {
  EXPECT_EQ(prime_result({"1063", "--factors", "1485761479", "--proof", "3"})["status"], "P");
  const Bytes good = read_file(scratch("p/proof/1063-3.proof"));
  const std::string header = "PRP PROOF\nVERSION=2\nHASHSIZE=64\nPOWER=3\nNUMBER=M1063/1485761479\n";
  ASSERT_TRUE(good.starts_with(header));
  EXPECT_TRUE(mentions(verify_bytes(good).out, "(2^1063-1)/1485761479 is a probable prime"));
  const auto expect_rejected = [](const Bytes& proof, const std::string& reason) {
    const Finished run = verify_bytes(proof);
    EXPECT_EQ(run.exit_code, 1) << run.err;
    EXPECT_TRUE(mentions(run.out, "rejected"));
    EXPECT_TRUE(mentions(run.out, reason));
  };
  std::mt19937 random(9);
  for (size_t at = 0; at < good.size(); at += at < header.size() ? 3 : 37) {
    Bytes changed = good;
    changed[at] = char(changed[at] ^ 1 << random() % 8);
    expect_rejected(changed, "");
  }
  for (size_t i = 0; i < 4; ++i) {
    expect_rejected(Bytes(good).replace(header.size() + 133 * i, 133, Bytes(133, '\0')), "is zero");
    expect_rejected(Bytes(good).replace(header.size() + 133 * i, 133, Bytes(132, '\xff') + '\x7f'), "is zero");
  }
  expect_rejected(good.substr(0, good.size() - 1) + char(good.back() | '\x80'), "not reduced");
  expect_rejected(good + '\0', "header calls for");
  expect_rejected(good.substr(0, good.size() - 133), "header calls for");
  expect_rejected("", "does not start");
  EXPECT_TRUE(mentions(verify_bytes(Bytes(good).insert(header.find("\nNUMBER"), "x2")).err, "cannot check"));

  const auto events = lines_of(quern({"prime", "verify", write_scratch("a \"b\\", good + 'x'), "--json"}).out);
  EXPECT_EQ(nlohmann::json::parse(events.at(0))["path"], scratch("a \"b\\").string());
  EXPECT_EQ(nlohmann::json::parse(events.at(1))["valid"], false);
}

TEST(PrimeProof, ALostResidueCostsPowerOrTheProofButNeverTheResult) {
  const Arguments job = {"prime", "19937", "--dir", scratch("p"), "--proof", "6"};
  const std::vector<u64> points = mersenne::proof_points(19937, 6);
  for (const auto& [point, is_deleted, warning] : {std::tuple(points[0], true, "will have power 5"),
                                                   {points[0], false, "has only power 5"},
                                                   {points[1], true, "no proof"},
                                                   {points[1], false, "no proof"}}) {
    const Path file = residues_of_stopped_test(job) / std::to_string(point);
    Bytes bytes = read_file(file);
    bytes.back() ^= 1;
    is_deleted ? void(std::filesystem::remove(file)) : replace_file(file, bytes);
    const Finished run = quern(job);
    EXPECT_TRUE(mentions(run.err, warning));
    const nlohmann::json line = nlohmann::json::parse(run.out);
    EXPECT_EQ(line["status"], "P");
    EXPECT_EQ(line.contains("proof"), point == points[0]);
    EXPECT_FALSE(std::filesystem::exists(file.parent_path().parent_path()));
  }
  EXPECT_EQ(quern({"prime", "verify", scratch("p/proof/19937-5.proof")}).exit_code, 0);

  write_scratch("proof", "a file where the folder should be");
  const Finished unwritable = quern({"prime", "521", "--proof", "2", "--dir", scratch("")});
  EXPECT_TRUE(mentions(unwritable.err, "no proof"));
  EXPECT_TRUE(mentions(read_file(scratch("results.txt")), R"("status":"P")"));
}

TEST(PrimeProof, HasALowerPowerWhereMemoryIsShort) {
  std::string warning;
  mersenne::ProofPlan plan({9941}, mersenne::ProofOrder{7, scratch("proof")}, scratch("residues"),
                           [&](const std::string& text) { warning = text; });
  EXPECT_TRUE(plan.make(9, mersenne::ProofMaker::registers(6)));
  EXPECT_TRUE(mentions(warning, "power 6, not 7: the device has too little memory"));
  EXPECT_FALSE(plan.make(9, mersenne::ProofMaker::registers(4)));
  EXPECT_TRUE(mentions(warning, "no proof"));
}

// Checking a proof of power 1 takes half as long as the test.
TEST(PrimeProof, AStopWhileItIsMadeKeepsTheFinishedTest) {
  const Arguments job = {"prime", "11213", "--dir", scratch("p")};
  for (const char* power : {"1", "0"}) {
    Process process(quern_command(
        job + Arguments{"--proof", "1", "--duty", "8%", "--slice", "2ms", "--json", "--status-every", "20ms"}));
    ASSERT_TRUE(eventually([&] { return bool(mentions(process.out(), R"("checked":11213)")); }));
    process.signal(SIGTERM);
    ASSERT_EQ(process.wait().exit_code, 2);
    const Finished run = quern(job + Arguments{"--proof", power});
    EXPECT_TRUE(mentions(run.out, R"("status":"P")"));
    EXPECT_EQ(bool(mentions(run.out, "md5")), power[0] == '1');
    EXPECT_EQ(bool(mentions(run.err, "squaring by")), power[0] == '1');
  }
  EXPECT_EQ(lines_of(read_file(scratch("p/results.txt"))).size(), 2);
}

TEST(PrimeProof, ReleasedResiduesMakeOne) {
  std::filesystem::copy("tests/samples/prime-proof-1", scratch("p"), std::filesystem::copy_options::recursive);
  const Finished run = quern({"prime", "9689", "--proof", "2", "--dir", scratch("p")});
  EXPECT_TRUE(mentions(run.err, "resuming job"));
  EXPECT_TRUE(mentions(run.out, R"("power":2)"));
}

TEST(PrimeCofactors, AreThoseOfTheSharedData) {
  NEEDS_SHARED_DATA();
  for (const auto& row : mersenne_table("cofactor.tsv")) {
    const nlohmann::json line = prime_result({row[0], "--factors", row[1]});
    EXPECT_EQ(line["status"], row[2]) << row[0];
    EXPECT_EQ(line["known-factors"].back(), split(row[1], ',').back());
    EXPECT_EQ(line.value("res64", row[3]), row[3]);
    EXPECT_EQ(line.value("residue-type", 0), row[2] == "C" ? 5 : 0);
  }
  for (const auto& row : mersenne_table("wagstaff-residues.tsv")) {
    const nlohmann::json line = prime_result({row[0], "--wagstaff"});
    EXPECT_EQ(line["status"], row[1]) << row[0];
    EXPECT_EQ(line.value("res64", row[2]), row[2]);
    EXPECT_EQ(line["known-factors"], nlohmann::json::array({"3"}));
    EXPECT_EQ(line["c"], 1);
    EXPECT_FALSE(line.contains("exponent"));
    if (row[0].size() == 5) continue;
    const nlohmann::json fermat = prime_result({row[0], "--wagstaff", "--residue-type", "1"});
    EXPECT_EQ(fermat["status"], row[1]) << row[0];
    EXPECT_EQ(fermat.value("res64", row[4]), row[4]);
  }
}

TEST(PrimeCofactors, EveryResidueTypeIsGmpsPower) {
  for (const auto& [p, factor, status] : {std::tuple(127u, 1u, "P"), {257, 1, "C"}, {11, 23, "P"}, {2699, 5399, "C"}})
    for (u32 type = 1; type <= 4; ++type) {
      const Big cofactor = ((Big(1) << p) - 1) / factor;
      const nlohmann::json line =
          prime_result(Arguments{std::to_string(p), "--residue-type", std::to_string(type), "--inject-fault", "4"} +
                       (factor == 1 ? Arguments{} : Arguments{"--factors", std::to_string(factor)}));
      const std::string res64 = low_64_of_power((cofactor + (type <= 2 ? -1 : 1)) / (2 - type % 2), cofactor);
      EXPECT_EQ(line["status"], status) << p << " " << type;
      EXPECT_EQ(line.value("res64", res64), res64) << p << " " << type;
      EXPECT_EQ(line.value("residue-type", type), type);
      EXPECT_EQ(line["errors"]["gerbicz"], 1);
    }
}

class PrimeProofOnGpu : public EveryBackend {
 protected:
  nlohmann::json result(const Arguments& arguments) const {
    return prime_result(Arguments{"--device", GetParam()} + arguments);
  }
};

INSTANTIATE_TEST_SUITE_P(On, PrimeProofOnGpu, testing::Values("opencl", "cuda"),
                         [](const auto& kind) { return kind.param; });

TEST_P(PrimeProofOnGpu, MakesTheProofThatGmpMakesAndChecksIt) {
  const Arguments job = {"20011", "--proof", "5"};
  EXPECT_EQ(result(job)["proof"].at("md5"), prime_result(job + Arguments{"--device", "cpu"})["proof"].at("md5"));
  Bytes proof = read_file(scratch("p/proof/20011-5.proof"));
  EXPECT_EQ(quern({"prime", "verify", write_scratch("good", proof), "--device", GetParam()}).exit_code, 0);
  proof[proof.size() - 9] ^= 4;
  EXPECT_EQ(quern({"prime", "verify", write_scratch("bad", proof), "--device", GetParam()}).exit_code, 1);
}

TEST_P(PrimeProofOnGpu, RepairsAFaultInAWagstaffTest) {
  const Finished run =
      quern({"prime", "20011", "--wagstaff", "--iterations", "900", "--inject-fault", "500", "--device", GetParam()});
  EXPECT_TRUE(mentions(run.err, "Gerbicz check failed"));
  EXPECT_EQ(run.out, low_64_of_power(Big(1) << 900, (Big(1) << 20011) + 1) + '\n');
}

TEST_P(PrimeProofOnGpu, FindsLargerPrimes) {
  if (!device->info().is_gpu) GTEST_SKIP() << "this needs a real GPU";
  for (const char* type : {"5", "1"}) EXPECT_EQ(result({"42737", "--wagstaff", "--residue-type", type})["status"], "P");
  EXPECT_EQ(result({"41681", "--factors", "1052945423,16647332713153,2853686272534246492102086015457"})["status"], "P");
}

}  // namespace
}  // namespace quern::test
