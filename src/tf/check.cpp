#include "tf/check.h"

#include <algorithm>
#include <random>
#include <set>

namespace quern::tf {

std::optional<std::string> objection_to_count(std::span<const WitnessFile* const> files, double min_chance) {
  u64 count = 0;
  double expected = 0;
  for (const WitnessFile* file : files) {
    if (!file->rule.follows_poisson()) return std::nullopt;
    count += file->witnesses.size();
    expected += file->rule.expected();
  }
  const double chance = chance_of_at_most(count, expected);
  if (chance >= min_chance) return std::nullopt;
  return fmt::format("{} witnesses are too few for the {:.0f} that are expected: the chance of that is {:.0e}", count,
                     expected, std::max(chance, 1e-300));
}

std::vector<u32> classes_to_redo(const WitnessFile& file, std::optional<u32> count, u64 seed) {
  const Range& range = file.rule.range();
  std::vector<u32> classes = range.classes();
  const size_t wanted = count.value_or(range.own_ks().size() < 1 << 26 ? wheel : 24);
  if (wanted >= classes.size()) return classes;

  std::set<u32> with_witness;
  for (const Big& q : file.witnesses) with_witness.insert(u32(Big(q / (2 * Big(range.exponent)) % wheel).get_ui()));
  std::ranges::shuffle(classes, std::mt19937_64(seed));
  std::stable_partition(classes.begin() + std::ptrdiff_t(wanted / 3), classes.end(),
                        [&](u32 one) { return !with_witness.contains(one); });
  classes.resize(wanted);
  std::ranges::sort(classes);
  return classes;
}

std::optional<Range> whole_of(std::span<const WitnessFile* const> parts) {
  const Range& first = parts.front()->rule.range();
  const Range whole{first.exponent, first.low_bits, first.high_bits};
  std::vector<Interval> ks;
  for (const WitnessFile* part : parts) ks.push_back(part->rule.range().own_ks());
  std::ranges::sort(ks, {}, &Interval::begin);
  Big reached = whole.all_ks().begin;
  for (const Interval& one : ks)
    if (one.begin <= reached) reached = std::max(reached, one.end);
  return reached == whole.all_ks().end ? std::optional(whole) : std::nullopt;
}

}  // namespace quern::tf
