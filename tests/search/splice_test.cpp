// Splices on every back end, against the hashes' references.
#include <random>

#include "keyspace/enumerator.h"
#include "search/planner.h"
#include "search/splice_layout.h"
#include "support/finding.h"

namespace quern::test {
namespace {

// With `is_even`, each part has one length. Otherwise some are empty, long or not ASCII.
std::shared_ptr<FrameTable> random_frames(std::mt19937& random, u32 count, bool has_tails, bool is_even) {
  std::vector<Bytes> parts(size_t(2) * count);
  for (size_t i = 0; i < parts.size(); i += has_tails ? 1 : 2)
    for (size_t left = is_even ? 3 + i % 2 * 2 : i == 2 ? 45 : random() % 10; left > 0; --left)
      parts[i] += !is_even && random() % 12 == 0 ? "\xe2\x82\xac" : Bytes(1, char('A' + random() % 58));
  return std::make_shared<FrameTable>(count, [&](u32 i) {
    return Frame{parts[size_t(2) * i], parts[size_t(2) * i + 1]};
  });
}

TEST_P(EveryBackend, HashesSplices) {
  std::mt19937 random(5);
  const bool is_slow = GetParam() == "opencl" || GetParam() == "neon";
  for (const char* name : {"fnv1a-32-lower", "ntlm", "sha1(salt + x)", "java", "fnv1-64", "xxh32"}) {
    for (size_t trial = 0; trial < (is_slow ? 1 : 4); ++trial) {
      const bool rows_are_frames = trial % 2 == 0, is_even = trial >= 2 || name[0] == 'x';
      const Splice splice = splice_of(random_frames(random, rows_are_frames ? 70 : 4, true, is_even),
                                      random_frames(random, rows_are_frames ? 4 : 70, false, is_even));
      const auto targets = targets_for(name);
      const Salt salt{targets->expression().needs_salt() ? "pepper" : ""};
      Bytes text;
      for (u64 i = 0; i < splice.size(); ++i) splice.spell(i, text), plant(*targets, text, salt);
      const auto space = std::make_shared<ParcelSpace>();
      space->add({{splice}});
      FindJob job(targets, space, true);
      EXPECT_EQ(found_by(job, device).size(), splice.size()) << name << ' ' << trial;

      // A search takes a special kernel only for much work.
      const SpliceLayout layout(space->mask_at(0), targets->expression());
      const Pass pass = job.passes()->at(0);
      const std::optional<Shape> special = layout.special_shape(pass.salts);
      if (!special || is_slow) continue;
      Launch launch{.kernel = device->compile(search_program(targets->expression(), *special, *pass.goal))};
      layout.fill(launch, {layout.range_at(0, splice.size())}, pass.salts);
      pass.goal->aim(launch);
      device->submit(launch);
      std::optional<device::Outcome> outcome;
      ASSERT_TRUE(eventually([&] { return (outcome = device->poll()).has_value(); }));
      EXPECT_EQ(outcome.value().reports.size(), splice.size()) << name << ' ' << trial;
    }
    if (is_slow && name[0] == 'n') break;
  }
}

}  // namespace
}  // namespace quern::test
