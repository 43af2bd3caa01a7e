#pragma once

#include <deque>
#include <functional>

#include "bigmul/arithmetic.h"
#include "mersenne/pm1_pairs.h"

namespace quern::mersenne {

// The operations of stage 2, a few at a time.
class Stage2 {
 public:
  // The caller loads these: what the differences are multiplied into, and the residue of stage 1.
  static constexpr bigmul::Register accumulator = 0, base = 1;
  // Besides one for each offset.
  static constexpr u32 other_slots = 2;

  explicit Stage2(Pairing pairing);

  // Queues at most so many operations, and says how many.
  u64 advance(bigmul::Arithmetic& arithmetic, u64 maximum);
  // What is queued covers every prime up to this.
  u64 covered() const { return covered_; }

 private:
  using Operation = std::function<void(bigmul::Arithmetic&)>;

  void plan_power(bigmul::Register to, const Big& power);
  void plan_order(u64 from, u64 stride);
  void plan_move();
  void plan_centre();

  Pairing pairing_;
  u64 covered_;
  std::deque<Operation> planned_;
};

}  // namespace quern::mersenne
