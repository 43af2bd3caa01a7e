// Powers of 3 under Robert Gerbicz's check, for the probable-prime test and for stage 1 of P-1.
//
// The iterations from one checked residue x0 to the next are equal blocks of L, which end in x1 to xm. If d is the
// product of x0 to x(m-1), then d xm = x0 d^(2^L). That costs a multiplication a block, and L squarings a check.
//
// Where the exponent has more bits set than its first, a block with the bits e turns x into x^(2^L) 3^e. Then the right
// side gains 3^s, where s is the sum of the blocks' e.
#pragma once

#include "mersenne/test_worker.h"

namespace quern::mersenne {

class PrpWorker : public TestWorker {
 public:
  // An `exponent` must outlive it, and takes an iteration for each bit after its first. Without one, it only squares.
  PrpWorker(PrimeJob& job, std::shared_ptr<device::Device> device, const Big* exponent);

 protected:
  void restart() override;
  u64 advance(u64 squarings) override;

 private:
  static constexpr bigmul::Register power = 2, spare = 3;

  void plan_next_check();
  Big bits_at(u64 first, u64 count) const;
  u64 step_in_block(u64 maximum, u64 until);
  void begin_check();
  u64 check(u64 squarings);
  void compare_with(const bigmul::Residue& expected);

  const Big* exponent_;
  u64 end_, stretch_, errors_seen_;
  std::optional<u64> squarings_to_check_;
  Big sum_of_bits_;
  bigmul::Residue candidate_;
};

}  // namespace quern::mersenne
