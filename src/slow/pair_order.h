// A slow search's positions are pairs of a candidate and a salt. Candidates come in blocks, each four times as long as
// the one before, so that every account gets the first guesses early. A block goes through the cost classes in turn,
// and within a class, the salt changes fastest.
#pragma once

#include <set>

#include "runner/interval_set.h"

namespace quern::slow {

class PairOrder {
 public:
  // Without `has_blocks`, all the candidates are one.
  PairOrder(const Words& salts_by_class, bool has_blocks, const Big& candidates);

  // Each arrival ends a block, so the earlier positions keep their meaning.
  void grow_to(const Big& candidates);

  u64 salts() const { return salts_before_.back(); }
  Big size() const { return *ends_.rbegin() * salts(); }

  struct Place {
    size_t cost_class;
    Big candidate;
    u32 salt;
    Big end;  // the position at which its class's turn ends
  };
  Place at(const Big& position) const;

  // How many candidates have all their pairs before a position.
  Big candidates_before(const Big& position) const;
  // For an order without blocks.
  runner::IntervalSet positions_of(const Interval& candidates) const;

 private:
  Interval block_of(const Big& candidate) const;

  std::vector<u64> salts_before_ = {0};  // each class, and then the end
  bool has_blocks_;
  std::set<Big> ends_ = {0};
};

}  // namespace quern::slow
