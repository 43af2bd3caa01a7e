// What is asked of Pollard's P-1 method on 2^p - 1, and what it gives.
#pragma once

#include <vector>

#include "base/big.h"

namespace quern::mersenne {

constexpr u64 largest_b1 = 100'000'000, largest_b2 = 1'000'000'000'000;

struct Pm1Request {
  u32 exponent = 0;  // a prime
  // Those that are missing are chosen. There is no stage 2 if B2 is at most B1.
  std::optional<u64> b1{}, b2{};
  std::optional<double> trial_bits{};  // no unknown factor is below 2 to this power; by default, GIMPS's usual depth
  double tests_saved = 1;              // by a factor
  std::vector<Big> known_factors{};
};

struct Pm1Result {
  u32 exponent = 0;
  u64 b1 = 0;
  std::optional<u64> b2{};     // if stage 2 ran
  std::vector<Big> factors{};  // new ones, from the least
  u64 errors = 0;
  u32 length = 0;  // of the last transform, if any
};

// False if no bounds save more time than they take. Then a PRP line should skip P-1.
bool is_worth_running(const Pm1Request& request);

}  // namespace quern::mersenne
