// The chance that P-1 finds a factor, and the bounds that save the most time.
#pragma once

#include "mersenne/pm1_request.h"

namespace quern::mersenne {

struct Bounds {
  u64 b1 = 0, b2 = 0;  // equal if there is no stage 2

  bool has_stage_2() const { return b2 > b1; }
};

// Dickman's function: the share of numbers near n that have no prime factor above the u-th root of n.
double dickman(double u);

// That a number near e^log_size has no prime factor above B1, but for one up to B2.
double chance_of_smoothness(double log_size, Bounds bounds);

double trial_bits_of(const Pm1Request& request);
double chance_of_factor(const Pm1Request& request, Bounds bounds);

// In squarings, for the primes above `after` and up to `last`.
double cost_of_stage_2(u64 after, u64 last);

// Keeps those that are given. The others depend on the request alone, so a job means the same on every device.
Bounds choose_bounds(const Pm1Request& request);

}  // namespace quern::mersenne
