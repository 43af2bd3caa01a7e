// Counts, and from them the chance of meeting each thing in a name that is not yet known.
#pragma once

#include <algorithm>
#include <array>

#include "base/string_list.h"

namespace quern::guess {

// What to take off each count, since a sample flatters whatever it holds. The estimate is Ney, Essen and Kneser's.
class Discount {
 public:
  void note(u32 new_count) {
    if (new_count <= 2) ++with_count_[new_count - 1];
    if (new_count == 2 || new_count == 3) --with_count_[new_count - 2];
  }
  double operator()() const { return std::clamp(with_count_[0] / (with_count_[0] + 2 * with_count_[1]), 0.5, 0.97); }

 private:
  std::array<double, 2> with_count_ = {3, 1};
};

class Tally {
 public:
  // Says whether it is new.
  bool add(std::string_view text) {
    const u32 number = texts_.add(text);
    counts_.resize(size());
    discount_.note(++counts_[number]);
    ++total_;
    return counts_[number] == 1;
  }

  size_t size() const { return texts_.list().size(); }
  std::string_view operator[](size_t number) const { return texts_.list()[number]; }
  u64 total() const { return total_; }
  u32 count(std::string_view text) const {
    const std::optional<u32> number = texts_.find(text);
    return number ? counts_[*number] : 0;
  }

  // These add up to 1.
  double share(size_t number) const { return share_of_count(counts_[number]); }
  double share_of(std::string_view text) const { return share_of_count(count(text)); }

 private:
  double share_of_count(u32 count) const {
    return count == 0 ? 0 : (count - discount_()) / (double(total_) - discount_() * double(size()));
  }

  StringSet texts_;
  Words counts_;
  u64 total_ = 0;
  Discount discount_;
};

}  // namespace quern::guess
