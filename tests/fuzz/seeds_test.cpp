// Replays the fuzzers' seeds, among which is each input that has ever broken a parser.
#include "fuzz/targets.h"
#include "support/harness.h"

namespace quern::test {
namespace {

// A seed whose name starts with "bad-" must be refused, and any other must get through its whole target.
TEST(Fuzzers, SeedsAndPastCrashesGetTheirAnswers) {
  for (const auto& [target, run] : fuzz::all_targets) {
    for (const Path& seed : std::filesystem::directory_iterator(Path("tests/fuzz/seeds") / target)) {
      SCOPED_TRACE(seed);
      std::string objection;
      EXPECT_NO_THROW(objection = fuzz::objection(target, read_file(seed), scratch("fuzz")));
      EXPECT_EQ(!objection.empty(), seed.filename().string().starts_with("bad-")) << objection;
    }
  }
}

}  // namespace
}  // namespace quern::test
