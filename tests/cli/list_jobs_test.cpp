// The first release read empty lines, CRs, files of sets, newer rules and -ii otherwise. Its checkpoints still resume.
#include <nlohmann/json.hpp>

#include "runner/checkpoint.h"
#include "support/harness.h"

namespace quern::test {
namespace {

TEST(FirstEditionJobs, GoOnAsTheyWereBegun) {
  const Path samples = "tests/samples/list-jobs-1/jobs";
  std::filesystem::create_directories(scratch("state/quern"));
  std::filesystem::copy(samples, scratch("state/quern/jobs"), std::filesystem::copy_options::recursive);
  for (const Path& job : std::filesystem::directory_iterator(samples)) {
    const runner::Checkpoint saved = runner::decode_checkpoint(read_file(job / "checkpoint"));
    Arguments again = saved.invocation.arguments;
    std::erase(again, "--fresh");
    for (const Arguments& command : {again, Arguments{"resume", job.filename()}}) {
      const Finished run = quern(command + Arguments{"--json", "--time", "1ms"});
      EXPECT_TRUE(mentions(run.err, "as it was begun")) << again[0];
      const auto done = nlohmann::json::parse(lines_of(run.out).back());
      EXPECT_EQ(done["space"], saved.size.get_str());
      EXPECT_GE(Big(done["tested"].get<std::string>()), saved.done.size());
    }
  }
  // The release itself finds 382 hits in this job, some on a line that starts after a CR. Then comes `done`.
  const Finished whole = quern({"resume", "4dcc728ee8bd", "--time", "1h"});
  EXPECT_EQ(lines_of(whole.out).size(), 382 + 1);
  EXPECT_TRUE(mentions(whole.out, "\"race"));
}

}  // namespace
}  // namespace quern::test
