// Counts, and from them the chance of meeting each thing in a name that is not yet known.
#pragma once

#include <algorithm>

#include "base/count_table.h"

namespace quern::guess {

// What to take off each count, since a sample flatters whatever it holds. The estimate is Ney, Essen and Kneser's.
class Discount {
 public:
  void note(u32 new_count) {
    if (new_count <= 2) ++with_count_[new_count - 1];
    if (new_count == 2 || new_count == 3) --with_count_[new_count - 2];
    value_ = std::clamp(with_count_[0] / (with_count_[0] + 2 * with_count_[1]), 0.65, 0.97);
  }
  double operator()() const { return value_; }

 private:
  std::array<double, 2> with_count_ = {3, 1};
  double value_ = 0.65;
};

// Things are known by their keys.
class Counts {
 public:
  // Says whether it is new.
  bool add(u64 key) {
    const u32 count = ++counts_[key];
    discount_.note(count);
    ++total_;
    size_ += u64(count == 1);
    return count == 1;
  }

  u64 size() const { return size_; }
  u64 total() const { return total_; }
  u32 count(u64 key) const { return counts_.at(key); }
  // These add up to 1.
  double share_of(u64 key) const {
    const u32 own = count(key);
    return own == 0 ? 0 : (own - discount_()) / (double(total_) - discount_() * double(size_));
  }

 private:
  CountTable counts_;
  u64 total_ = 0, size_ = 0;
  Discount discount_;
};

}  // namespace quern::guess
