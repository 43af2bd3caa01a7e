// Robert Gerbicz's evidence of work: the prime candidates q for which 2^p mod q is 1 modulo 2^t. Factors are among
// them.
#pragma once

#include "tf/range.h"

namespace quern::tf {

// 2^p mod q, by GMP.
Big residue_of(u32 exponent, const Big& q);
bool is_prime(const Big& q);

// That at most `count` events come, by Poisson's law.
double chance_of_at_most(u64 count, double expected);

class WitnessRule {
 public:
  // The least t that leaves at most 2,000 witnesses to expect of the range, in all its shards.
  explicit WitnessRule(const Range& range);
  // Throws an Error if this t is not that one, rounding apart.
  WitnessRule(const Range& range, u32 bits);

  const Range& range() const { return range_; }
  u32 bits() const { return bits_; }
  // Why a number is no witness of this shard, if it is none.
  std::optional<std::string> objection_to(const Big& q) const;
  double expected() const;
  // Where 2^p is not far above q, the residues are far from random, and no count says anything.
  bool follows_poisson() const { return range_.exponent > 256; }

 private:
  double expected_in(const Interval& ks, u32 bits) const;

  Range range_;
  Interval ks_;
  u32 bits_ = 0;
};

std::vector<Big> factors_among(u32 exponent, const std::vector<Big>& witnesses);

}  // namespace quern::tf
