// GIMPS's five forms of the base-3 probable-prime test. N is the modulus, and C what its known factors leave of it.
#pragma once

#include "mersenne/number.h"

namespace quern::mersenne {

class ResidueType {
 public:
  // Types 1 to 4 are 3 to the power of C-1, (C-1)/2, C+1 and (C+1)/2, modulo C. Type 5 is 3^(N-1) modulo N, and without
  // factors it is type 1.
  ResidueType(Number number, u32 type);

  u32 type() const { return type_; }
  // The power of 3 that the test must reach, unless that is 2^iterations.
  const std::optional<Big>& odd_power() const { return odd_power_; }
  u64 iterations() const { return iterations_; }

  Big residue(Big last) const;
  // For type 5, the host squares once for each bit of the factors.
  Big prime_residue() const;
  bool is_prime(const Big& residue, const Big& prime_residue) const;

 private:
  bool is_halved() const { return type_ == 2 || type_ == 4; }

  Number number_;
  u32 type_;
  std::optional<Big> odd_power_;
  u64 iterations_ = 0;
};

}  // namespace quern::mersenne
