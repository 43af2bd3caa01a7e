#pragma once

#include <deque>
#include <functional>
#include <utility>

#include "bigmul/arithmetic.h"
#include "mersenne/pm1_pairs.h"

namespace quern::mersenne {

// The operations of stage 2, a few at a time.
//
// Its check multiplies the last giant step by every entry of the table, and compares that with a direct power of the
// residue of stage 1. Each giant step comes from the one before, so the last vouches for all. Nothing cheap can vouch
// for the accumulator, so each check multiplies it by its value at the last one: a fault then loses only primes since.
class Stage2 {
 public:
  // The caller loads these: what the differences are multiplied into, and the residue of stage 1.
  static constexpr bigmul::Register accumulator = 0, base = 1;
  // Besides one for each offset.
  static constexpr u32 other_slots = 2;

  static constexpr u32 registers = 5;

  struct Check {
    u64 covered;
    bigmul::Residue direct{}, walked{}, accumulated{};
  };

  // Between checks come `check_ratio` times the products that one takes.
  Stage2(Pairing pairing, u32 check_ratio);

  // Whether `advance` has stopped for want of `plan_check`. The last primes are always followed by a check.
  bool wants_check() const;
  void plan_check(const bigmul::Residue& stage_1, const bigmul::Residue& accumulated);
  // Once all of it is queued.
  std::optional<Check> take_check() { return std::exchange(queued_check_, std::nullopt); }

  // Queues at most so many operations, and says how many.
  u64 advance(bigmul::Arithmetic& arithmetic, u64 maximum);
  // What is queued covers every prime up to this.
  u64 covered() const { return covered_; }

 private:
  using Operation = std::function<void(bigmul::Arithmetic&)>;

  void plan_power(bigmul::Register to, const Big& power);
  void plan_order(u64 from, u64 stride);
  void plan_centre_slot();
  void plan_move();
  void plan_centre();

  Pairing pairing_;
  u64 covered_, products_between_checks_, unchecked_products_ = 1;
  std::optional<Check> check_, queued_check_;
  std::deque<Operation> planned_;
};

}  // namespace quern::mersenne
