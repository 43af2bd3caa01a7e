// `prime --tf`, and `prime verify` on its witnesses.
#include <fmt/format.h>
#include <zlib.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "support/harness.h"
#include "tf/check.h"

namespace quern::test {
namespace {

Arguments tf_command(const Arguments& more) {
  return Arguments{"prime", "--device", "cpu", "--dir", scratch("")} + more;
}
Finished verify_files(const Arguments& more) { return quern(Arguments{"prime", "verify", "--device", "cpu"} + more); }

const Arguments level_52 = {"60009419", "--tf", "52", "--factored", "51"};
const Path sample_witnesses = "tests/samples/tf-1/60009419-51-52.tf";

TEST(TfCommand, GivesGimpsLineWithItsChecksum) {
  const Finished run = quern(tf_command({"M113", "--tf", "24", "--user", "ann"}));
  ASSERT_EQ(run.exit_code, 0) << run.err;
  EXPECT_EQ(read_file(scratch("results.txt")), run.out);
  const nlohmann::json line = nlohmann::json::parse(run.out);
  EXPECT_EQ(line["status"], "F");
  EXPECT_EQ(line["rangecomplete"], true);
  EXPECT_EQ(line["factors"].dump(), R"(["3391","23279","65993","1868569"])");
  const std::string fields = fmt::format(
      "113;TF;3391,23279,65993,1868569;;1;24;1;;;quern;{};;;Linux;{};{}", line["program"]["version"].get<std::string>(),
      line["os"]["architecture"].get<std::string>(), line["timestamp"].get<std::string>());
  EXPECT_EQ(line["checksum"]["checksum"],
            fmt::format("{:08X}", crc32_z(0, reinterpret_cast<const Bytef*>(fields.data()), fields.size())));
  EXPECT_TRUE(mentions(verify_files({scratch("proof/113-1-24.tf")}).out, "960 of 960 classes"));
}

TEST(TfCommand, SaysWhatIsWrongWithARequest) {
  for (const auto& [arguments, cause] : std::vector<std::pair<Arguments, std::string>>{
           {{"127", "--tf", "96"}, "95"},
           {{"127", "--tf", "40", "--factored", "40"}, "nothing to do"},
           {{"127", "--tf", "40", "--factored", "30.5"}, "--factored 30.5"},
           {{"4294967311", "--tf", "40"}, "out of range"},
           {{"4294967293", "--tf", "40"}, "not prime"},
           {{"127", "--tf", "40", "--k-range", "9:8"}, "FIRST:LAST"},
           {{"127", "--tf", "20", "--k-range", "5000:6000"}, "those are 1:4128"},
           {{"127", "--tf", "95", "--arithmetic", "fp64"}, "exact only up to"},
           {{"127", "--tf", "40", "--arithmetic", "float"}, "auto, fp64 or integer"},
           {{"127", "--tf", "40", "--pm1"}, "does not apply"},
           {{"127", "--k-range", "1:2"}, "does not apply"},
           {{"127", "--shard", "0/2"}, "without --tf"},
           {{"127", "--shift", "5"}, "--ll"}}) {
    const Finished run = quern(tf_command(arguments));
    EXPECT_EQ(run.exit_code, 255);
    EXPECT_TRUE(mentions(run.err, cause));
  }
}

TEST(TfCommand, GoesOnAfterAKillToTheSameWitnesses) {
  const Arguments slowly = {"--slice", "1ms", "--duty", "5%", "--checkpoint-every", "10ms", "--status-every", "10ms"};
  Process process(quern_command(tf_command(level_52 + slowly + Arguments{"--json"})));
  ASSERT_TRUE(eventually([&] { return lines_of(process.out()).size() > 4; }));
  process.signal(SIGKILL);
  process.wait();
  const Finished run = quern(tf_command(level_52 + Arguments{"--arithmetic", "integer"}));
  EXPECT_TRUE(mentions(run.err, "resuming"));
  EXPECT_TRUE(mentions(run.out, R"("factors":["3006800743516121"])"));
  EXPECT_EQ(read_file(scratch("proof/60009419-51-52.tf")), read_file(sample_witnesses));
}

TEST(TfCommand, AReleasedCheckpointGoesOn) {
  std::filesystem::copy("tests/samples/tf-1/jobs", scratch(""), std::filesystem::copy_options::recursive);
  EXPECT_TRUE(mentions(quern(tf_command(level_52)).err, "resuming"));
  EXPECT_EQ(read_file(scratch("proof/60009419-51-52.tf")), read_file(sample_witnesses));
}

TEST(TfCommand, ShardsMakeUpTheWhole) {
  Arguments files;
  std::vector<Big> witnesses;
  for (const std::string shard : {"0", "1", "2"}) {
    EXPECT_TRUE(mentions(quern(tf_command(level_52 + Arguments{"--shard", shard + "/3"})).out, "complete\":false"));
    files.push_back(scratch("proof/60009419-51-52-" + shard + "of3.tf"));
    std::ranges::move(tf::read_witnesses(files.back()).witnesses, std::back_inserter(witnesses));
  }
  EXPECT_EQ(witnesses, tf::read_witnesses(sample_witnesses).witnesses);
  EXPECT_EQ(lines_of(read_file(scratch("results.txt"))).size(), 1) << "only the factor is a result";
  EXPECT_TRUE(mentions(verify_files(files).out, R"("rangecomplete":true,"factors":["3006800743516121"])"));
  EXPECT_FALSE(mentions(verify_files({files[0], files[2], files[2]}).out, "rangecomplete"));
}

TEST(TfCommand, RanksShareARange) {
  if (!is_installed("mpirun") || !exists(built("libquern-mpi.so"))) GTEST_SKIP() << "MPI is not installed";
  const Arguments ranks = {
      "mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl", "self,vader", "-n",
      "2"};
  const Finished run =
      Process(ranks + quern_command(tf_command(level_52 + Arguments{"--mpi", "--duty", "20%"}))).wait();
  EXPECT_EQ(lines_of(run.out).size(), 1) << run.err;
  EXPECT_EQ(read_file(scratch("proof/60009419-51-52.tf")), read_file(sample_witnesses));
}

std::string rejection_of(const std::string& text, const Arguments& more = {}) {
  const Finished run = verify_files(Arguments{write_scratch("forged.tf", text)} + more);
  EXPECT_EQ(run.exit_code, 1) << run.out << run.err;
  return run.out;
}

std::string sample_without(const std::function<bool(const Big&)>& is_left_out) {
  tf::WitnessFile file = tf::read_witnesses(sample_witnesses);
  std::erase_if(file.witnesses, is_left_out);
  return file.text();
}

TEST(TfVerify, TakesAnHonestFileHoweverItWasSaved) {
  const std::string text = read_file(sample_witnesses);
  const std::string with_crlf = fmt::format("{}\r\n\r\n", fmt::join(lines_of(text), " \r\n"));
  const Finished run = verify_files({sample_witnesses, write_scratch("renamed", "\xef\xbb\xbf" + with_crlf),
                                     write_scratch("wide.tf", "\xff\xfe" + to_utf16le(text)), "--classes", "24"});
  EXPECT_EQ(run.exit_code, 0) << run.out;
  EXPECT_EQ(lines_of(run.out).size(), 3);
  EXPECT_TRUE(mentions(run.out, "valid: 2^60009419-1 from 2^51 to 2^52: factors 3006800743516121;"));
  EXPECT_TRUE(mentions(run.err, "cannot show that no factor was withheld"));
}

TEST(TfVerify, RejectsHalfAFile) {
  const std::string text = read_file(sample_witnesses);
  EXPECT_TRUE(mentions(rejection_of(text.substr(0, text.size() / 2)), "it should have"));
  EXPECT_TRUE(mentions(rejection_of(sample_without([](const Big& q) { return q > Big(3) << 50; })), "too few"));
  EXPECT_TRUE(mentions(rejection_of(""), "does not start with"));
}

TEST(TfVerify, RejectsAForgedWitness) {
  tf::WitnessFile file = tf::read_witnesses(sample_witnesses);
  const Big step = 8 * 60009419, first = file.witnesses[0];
  Big composite = first;
  do composite += step;
  while (file.rule.objection_to(composite) != "is not prime");
  for (const auto& [forged, cause] : std::vector<std::pair<Big, std::string>>{{first + 2, "is not a candidate"},
                                                                              {first + step, "leaves a residue"},
                                                                              {first + (step << 30), "is outside"},
                                                                              {composite, "is not prime"},
                                                                              {file.witnesses[1], "is there twice"}}) {
    file.witnesses[0] = forged;
    EXPECT_TRUE(mentions(rejection_of(file.text()), cause));
  }
  std::string text = sample_without([](const Big&) { return true; });
  EXPECT_TRUE(mentions(rejection_of(text.replace(text.find("\nT=") + 3, 0, "6")), "rejected"));
  text = sample_without([](const Big&) { return true; });
  EXPECT_TRUE(
      mentions(rejection_of(text.replace(text.find("\nT=") + 3, text.find("\nCOUNT") - text.find("\nT=") - 3, "40")),
               "calls for"));
}

TEST(TfVerify, RejectsSkippedClasses) {
  const std::vector<u32> classes = tf::Range{60009419}.classes();
  const auto skipping_one_in = [&](long count) {
    return sample_without([&](const Big& q) {
      return (std::ranges::find(classes, Big(q / (2 * 60009419) % 4620)) - classes.begin()) % count == 0;
    });
  };
  for (const char* seed : {"1", "2", "3"})
    EXPECT_TRUE(mentions(rejection_of(skipping_one_in(5), {"--classes", "24", "--seed", seed}), "rejected"));
  // The count cannot tell this one.
  EXPECT_TRUE(mentions(rejection_of(skipping_one_in(20), {"--classes", "100", "--seed", "1"}), "it lacks the witness"));
}

}  // namespace
}  // namespace quern::test
