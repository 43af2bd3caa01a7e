#include "slow/pair_order.h"

#include <algorithm>

namespace quern::slow {

PairOrder::PairOrder(const Words& salts_by_class, bool has_blocks, const Big& candidates)
    : has_blocks_(has_blocks && salts_by_class.size() > 1) {
  for (const u32 count : salts_by_class) salts_before_.push_back(salts() + count);
  grow_to(candidates);
}

void PairOrder::grow_to(const Big& candidates) {
  if (!has_blocks_) ends_ = {0};
  ends_.insert(candidates);
}

Interval PairOrder::block_of(const Big& candidate) const {
  constexpr u64 shortest = 16, longest = 1 << 22;
  const auto end = ends_.upper_bound(candidate);
  if (!has_blocks_) return {0, *end};
  Interval block{0, shortest};
  while (block.end <= candidate && block.end < longest) block = {block.end, 4 * block.end};
  if (block.end <= candidate) block = {candidate / longest * longest, (candidate / longest + 1) * longest};
  return {std::max(block.begin, *std::prev(end)), std::min(block.end, *end)};
}

PairOrder::Place PairOrder::at(const Big& position) const {
  const Interval block = block_of(position / salts());
  const Big start = block.begin * salts();
  const auto after = std::ranges::upper_bound(salts_before_, Big((position - start) / block.size()).get_ui());
  Big candidate = position - start - block.size() * after[-1];
  const auto salt = u32(take_digit(candidate, after[0] - after[-1]));
  return {size_t(after - salts_before_.begin() - 1), block.begin + candidate, salt, start + block.size() * after[0]};
}

Big PairOrder::candidates_before(const Big& position) const {
  if (position >= size()) return *ends_.rbegin();
  const Place place = at(position);
  return place.cost_class + 2 == salts_before_.size() ? place.candidate : block_of(place.candidate).begin;
}

runner::IntervalSet PairOrder::positions_of(const Interval& candidates) const {
  runner::IntervalSet all;
  for (size_t k = 0; k + 1 < salts_before_.size(); ++k) {
    const Big start = *ends_.rbegin() * salts_before_[k], count = salts_before_[k + 1] - salts_before_[k];
    all.add({start + candidates.begin * count, start + candidates.end * count});
  }
  return all;
}

}  // namespace quern::slow
