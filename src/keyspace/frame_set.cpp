#include "keyspace/frame_set.h"

#include <algorithm>
#include <cmath>

#include "base/executor.h"

namespace quern::keyspace {

bool FrameSet::add(Frame frame, double chance) {
  const size_t bytes = frame.head.size() + frame.tail.size();
  if (bytes > longest_frame) return false;
  if (!numbers_) {
    numbers_ = std::make_unique<CountTable>();
    for (u32 number = 0; const Likely& one : frames_) (*numbers_)[key_of(one.frame(), ignores_case_)] = ++number;
  }
  u32& number = (*numbers_)[key_of(frame, ignores_case_)];
  if (number != 0) {
    frames_[number - 1].chance += float(chance);
    return false;
  }
  if (blocks_.empty() || blocks_.back().size() + bytes > blocks_.back().capacity()) {
    stop_if_cancelled();
    blocks_.emplace_back().reserve(size_t(1) << 16);
  }
  Bytes& block = blocks_.back();
  frames_.push_back({block.data() + block.size(), float(chance), u8(frame.head.size()), u8(frame.tail.size())});
  block.append(frame.head).append(frame.tail);
  number = u32(frames_.size());
  return true;
}

void FrameSet::add(Ranked others, double share) {
  for (const Likely& other : others) add(other.frame(), share * other.chance);
}

// The estimate is Ney, Essen and Kneser's.
void FrameSet::turn_counts_into_chances() {
  const auto once = double(std::ranges::count(frames_, 1.0F, &Likely::chance) + 3),
             twice = double(std::ranges::count(frames_, 2.0F, &Likely::chance) + 1);
  const double discount = std::clamp(once / (once + 2 * twice), 0.5, 0.9);
  double total = 0;
  for (const Likely& one : frames_) total += one.chance - discount;
  for (Likely& one : frames_) one.chance = float((one.chance - discount) / total);
}

Ranked FrameSet::ranked(size_t max_size) {
  if (!numbers_ && frames_.size() <= max_size) return frames_;
  numbers_.reset();
  std::ranges::stable_sort(frames_, std::greater(), &Likely::chance);
  frames_.resize(std::min(frames_.size(), max_size));
  frames_.shrink_to_fit();
  return frames_;
}

void for_likeliest_pairs(Ranked firsts, Ranked seconds, size_t max_pairs,
                         const std::function<void(const Likely&, const Likely&, double)>& visit) {
  if (firsts.empty() || seconds.empty()) return;
  const auto exceeds = [&](double least) {
    size_t pairs = 0;
    auto end = seconds.end();
    for (auto first = firsts.begin(); first != firsts.end() && end != seconds.begin() && pairs <= max_pairs; ++first) {
      const auto is_enough = [&](const Likely& second) { return double(first->chance) * second.chance >= least; };
      if (!is_enough(end[-1])) end = std::partition_point(seconds.begin(), end, is_enough);
      pairs += size_t(end - seconds.begin());
    }
    return pairs > max_pairs;
  };
  double least = double(firsts[0].chance) * seconds[0].chance;
  for (const double step : {256.0, 16.0, 4.0, 2.0, 1.4, 1.2})
    while (least > 1e-30 && !exceeds(least / step)) least /= step;
  least /= 1.2;  // many may be equally likely, and some of those are better than none
  size_t left = max_pairs + max_pairs / 4;
  for (const Likely& first : firsts)
    for (auto second = seconds.begin(); second != seconds.end() && left != 0; ++second, --left) {
      const double chance = double(first.chance) * second->chance;
      if (chance < least) break;
      visit(first, *second, chance);
    }
}

void add_lengthened(FrameSet& to, Ranked frames, Spot spot, Ranked texts, size_t max_frames, double share) {
  Bytes joined;
  for_likeliest_pairs(frames, texts, max_frames, [&](const Likely& frame, const Likely& text, double chance) {
    if (spot == Spot::before_gap)
      to.add({joined.assign(frame.head()).append(text.head()), frame.tail()}, share * chance);
    else if (spot == Spot::after_gap)
      to.add({frame.head(), joined.assign(text.head()).append(frame.tail())}, share * chance);
    else
      to.add({frame.head(), joined.assign(frame.tail()).append(text.head())}, share * chance);
  });
}

}  // namespace quern::keyspace
