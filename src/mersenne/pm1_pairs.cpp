#include "mersenne/pm1_pairs.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

namespace quern::mersenne {
namespace {

struct Stride {
  u32 size, coprimes, largest_factor;
};
constexpr std::array<Stride, 14> strides = {{{2, 1, 2},
                                             {6, 2, 3},
                                             {12, 4, 3},
                                             {30, 8, 5},
                                             {60, 16, 5},
                                             {90, 24, 5},
                                             {210, 48, 7},
                                             {420, 96, 7},
                                             {630, 144, 7},
                                             {840, 192, 7},
                                             {1050, 240, 7},
                                             {1260, 288, 7},
                                             {2310, 480, 11},
                                             {4620, 960, 11}}};

// In products. A move to the next centre or odd offset takes two, and the transforms of their factors.
constexpr double cost_of_a_move = 2.3;

double cost_of(const Stride& stride, u32 chances, u64 after, u64 last) {
  const auto range = double(last - after);
  const double primes = range / std::log(double(after + last) / 2 + 2);
  const double density = std::min(primes / range * stride.size / stride.coprimes, 1.0);
  const double single = (1 - density) / (1 - density + density * chances);
  return primes * (1 + single) / 2 + cost_of_a_move * (range / stride.size + chances * (1 + stride.size / 4.0));
}

}  // namespace

// A prime is within reach of `chances` centres.
PairPlan plan_pairs(u64 after, u64 last, u64 max_offsets) {
  PairPlan plan{.stride = 2, .reach = 1};
  double minimum = std::numeric_limits<double>::infinity();
  for (const Stride& stride : strides)
    for (u32 chances = 1; stride.largest_factor <= after && divide_up(chances * stride.coprimes, 2u) <= max_offsets;
         ++chances)
      if (const double cost = cost_of(stride, chances, after, last); cost < minimum) {
        minimum = cost;
        plan = {.stride = stride.size, .reach = chances * stride.size / 2};
      }
  for (u32 offset = 1; offset <= plan.reach; ++offset)
    if (std::gcd(offset, plan.stride) == 1) plan.offsets.push_back(offset);
  return plan;
}

Pairing::Pairing(PairPlan plan, u64 after, u64 last)
    : plan_(std::move(plan)),
      after_(after),
      last_(last),
      centre_((after + 1 + plan_.stride / 2) / plan_.stride * plan_.stride),
      primes_(after, last),
      window_(std::bit_ceil(2 * plan_.reach + 1)) {}

u64 Pairing::covered() const {
  return is_done() ? last_ : std::clamp(centre_ - std::min<u64>(centre_, plan_.reach + 1), after_, last_);
}

std::vector<u32> Pairing::take() {
  for (; !primes_.empty() && primes_.front() <= centre_ + plan_.reach; primes_.pop())
    waits(primes_.front()) = 1, ++waiting_;
  std::vector<u32> taken;
  for (u32 index = 0; index < plan_.offsets.size(); ++index) {
    const u32 offset = plan_.offsets[index];
    u8 &below = waits(centre_ - offset), &above = waits(centre_ + offset);
    // A prime goes alone only when the next centre would be too far, or could bring no partner.
    const bool below_must = offset + plan_.stride > plan_.reach || centre_ >= last_;
    const bool above_must = offset + plan_.reach < plan_.stride;
    if ((below & above) == 0 && (below == 0 || !below_must) && (above == 0 || !above_must)) continue;
    taken.push_back(index);
    waiting_ -= u64(below + above);
    below = above = 0;
  }
  centre_ += plan_.stride;
  return taken;
}

}  // namespace quern::mersenne
