#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/big.h"

namespace quern::runner {

// A set of positions, kept as the fewest intervals.
class IntervalSet {
 public:
  void add(const Interval& interval);
  void add(const IntervalSet& other);
  void remove(const Interval& interval);
  void remove(const IntervalSet& other);

  bool empty() const { return ends_.empty(); }
  const Big& size() const { return size_; }
  Interval first() const;  // empty if the set is
  Big end() const { return empty() ? 0 : ends_.rbegin()->second; }
  // Removes the lowest `count` positions, or all if there are fewer, and returns them.
  IntervalSet take(Big count);

  // "0-100 250-300": each interval's first position, and the one after its last.
  std::string to_text() const;
  static IntervalSet from_text(std::string_view text);

 private:
  std::map<Big, Big> ends_;  // by beginning
  Big size_ = 0;
};

}  // namespace quern::runner
