// Stage 2 of P-1 multiplies up differences x^(c^2) - x^(j^2). Each covers both c - j and c + j, so the art is to choose
// centres c and offsets j that hit two primes at once.
#pragma once

#include "mersenne/sieve.h"

namespace quern::mersenne {

struct PairPlan {
  u32 stride = 0;              // centres are its multiples
  std::vector<u32> offsets{};  // all up to `reach` that share no factor with the stride
  u32 reach = 0;               // at least half the stride
};

// The cheapest for the primes above `after` and up to `last`, with at most so many offsets, and at least one.
PairPlan plan_pairs(u64 after, u64 last, u64 max_offsets);

// Takes the centres in order. The prime that has waited longest has the first choice of a partner.
class Pairing {
 public:
  Pairing(PairPlan plan, u64 after, u64 last);

  const PairPlan& plan() const { return plan_; }
  u64 after() const { return after_; }
  u64 centre() const { return centre_; }
  bool is_done() const { return waiting_ == 0 && primes_.empty(); }
  // The centres so far have covered every prime up to this.
  u64 covered() const;
  // Gives the indices of the offsets for this centre, and moves to the next.
  std::vector<u32> take();

 private:
  u8& waits(u64 number) { return window_[number & (window_.size() - 1)]; }

  PairPlan plan_;
  u64 after_, last_, centre_, waiting_ = 0;
  PrimeStream primes_;
  std::vector<u8> window_;
};

}  // namespace quern::mersenne
