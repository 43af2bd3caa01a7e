// The host's part of P-1: its exponent, and the factors in what the device has found.
#pragma once

#include "mersenne/bounds.h"

namespace quern::mersenne {

// 2p times the largest power of each prime that is at most B1.
Big stage_1_exponent(u32 exponent, u64 b1);

// Cuts a divisor of 2^p - 1 into primes, as far as P-1 with these bounds can tell them apart. From the least.
std::vector<Big> split_divisor(const Big& divisor, u32 exponent, Bounds bounds);

}  // namespace quern::mersenne
