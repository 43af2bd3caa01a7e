#include "mersenne/bounds.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace quern::mersenne {
namespace {

// In squarings, as measured on an H100 at p = 136,279,841. Bounds are part of a job's identity, so after a change here
// a checkpoint would resume only with its bounds spelled out.
constexpr double cost_of_a_step = 1.04, cost_of_a_prime = 0.92, cost_of_a_gcd_a_bit = 0.004;

// From 100 up to `last`, ten to a decade.
std::vector<u64> round_bounds(u64 last) {
  std::vector<u64> all;
  for (u64 scale = 10; scale < last; scale *= 10)
    for (const u64 digits : {10u, 12u, 15u, 20u, 25u, 30u, 40u, 50u, 60u, 80u})
      if (digits * scale <= last) all.push_back(digits * scale);
  return all;
}

// In squarings, on average.
double time_saved(const Pm1Request& request, Bounds bounds) {
  const double cost = cost_of_a_step * double(bounds.b1) / std::numbers::ln2 + cost_of_stage_2(bounds.b1, bounds.b2) +
                      cost_of_a_gcd_a_bit * request.exponent;
  return chance_of_factor(request, bounds) * request.tests_saved * request.exponent - cost;
}

}  // namespace

// u rho(u) is the integral of rho from u - 1 to u. Summing that anew keeps tiny values precise.
double dickman(double u) {
  constexpr size_t steps = 128, end = 20;
  static const std::vector<double> table = [] {
    std::vector<double> rho(steps + 1, 1.0);
    for (size_t at = rho.size(); at <= steps * end; ++at) {
      double sum = rho[at - steps] / 2;
      for (size_t k = 1; k < steps; ++k) sum += rho[at - k];
      rho.push_back(sum / (double(at) - 0.5));
    }
    return rho;
  }();
  if (u >= end) return 0;
  const double place = std::max(u, 0.0) * steps;
  return std::lerp(table[size_t(place)], table[size_t(place) + 1], place - std::floor(place));
}

// A prime near t divides one number in t, and one number in ln t is such a prime.
double chance_of_smoothness(double log_size, Bounds bounds) {
  constexpr int slices = 16;
  const double low = std::log(double(bounds.b1)), high = std::min(std::log(double(bounds.b2)), log_size);
  double chance = dickman(log_size / low);
  for (int slice = 0; slice < slices && high > low; ++slice) {
    const double width = (high - low) / slices, log_prime = low + (slice + 0.5) * width;
    chance += dickman((log_size - log_prime) / low) * width / log_prime;
  }
  return std::min(chance, 1.0);
}

double trial_bits_of(const Pm1Request& request) {
  return std::max(request.trial_bits.value_or(std::round(3 * std::log2(request.exponent)) - 4),
                  std::log2(2.0 * request.exponent));
}

// There are 1 / b factors of b bits on average. Each is 2kp + 1, and is found if k is smooth.
double chance_of_factor(const Pm1Request& request, Bounds bounds) {
  const double first = trial_bits_of(request), log_of_2p = std::log(2.0 * request.exponent);
  double expected = 0;
  for (int more = 0; more < 150 && first + more < request.exponent; ++more) {
    const double bits = first + more + 0.5;
    expected += chance_of_smoothness(bits * std::numbers::ln2 - log_of_2p, bounds) / bits;
  }
  return -std::expm1(-expected);
}

double cost_of_stage_2(u64 after, u64 last) {
  const auto primes_to = [](u64 n) { return double(n) / std::max(std::log(double(n)) - 1.07, 1.0); };
  return cost_of_a_prime * (primes_to(last) - primes_to(after));
}

Bounds choose_bounds(const Pm1Request& request) {
  std::vector<u64> firsts = round_bounds(std::min(largest_b1, request.b2.value_or(largest_b1)));
  if (request.b1 || firsts.empty()) firsts = {request.b1 ? *request.b1 : *request.b2};
  Bounds best;
  double maximum = -std::numeric_limits<double>::infinity();
  for (const u64 b1 : firsts) {
    std::vector<u64> seconds = request.b2 ? std::vector<u64>() : round_bounds(200 * b1);
    std::erase_if(seconds, [&](u64 b2) { return b2 <= b1; });
    seconds.push_back(std::max(b1, request.b2.value_or(0)));
    for (const u64 b2 : seconds)
      if (const double saved = time_saved(request, {b1, b2}); saved > maximum) maximum = saved, best = {b1, b2};
  }
  return best;
}

bool is_worth_running(const Pm1Request& request) { return time_saved(request, choose_bounds(request)) > 0; }

}  // namespace quern::mersenne
