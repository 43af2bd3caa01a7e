#include "tf/sieve_primes.h"

#include <primesieve.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace quern::tf {
namespace {

// Euclid's algorithm.
u64 inverse_modulo(u64 value, u32 prime) {
  std::int64_t before = 0, now = 1;
  for (u32 larger = prime, smaller = u32(value % prime); smaller > 1;) {
    before = std::exchange(now, before - larger / smaller * now);
    larger = std::exchange(smaller, larger % smaller);
  }
  return u64(now < 0 ? now + prime : now);
}

u32 inverse_modulo_word(u32 odd) {
  u32 inverse = odd;
  for (int round = 0; round < 4; ++round) inverse *= 2 - odd * inverse;
  return inverse;
}

}  // namespace

// Candidates of a class are D = 2p * wheel apart, so a prime divides the one that is -(2pk + 1) / D rows after k.
Words sieve_table(u32 exponent, u32 last) {
  std::vector<u32> primes;
  primesieve::generate_primes(13, last, &primes);
  Words table;
  for (const u32 prime : primes) {
    if (prime == exponent) continue;
    const u64 word = (u64(1) << 32) % prime, step = 2 * u64(exponent) % prime;
    const u64 constant = (prime - inverse_modulo(step * wheel, prime)) * word % prime;
    const u64 slope = constant * step % prime * word % prime * word % prime;
    table.insert(table.end(), {prime, inverse_modulo_word(prime), u32(slope), u32(constant)});
  }
  return table;
}

u32 primes_up_to(const Words& table, u64 last) {
  u32 low = 0;
  for (auto high = u32(table.size() / 4); low < high;)
    if (const u32 middle = (low + high) / 2; table[4 * size_t(middle)] <= last)
      low = middle + 1;
    else
      high = middle;
  return low;
}

u32 sieve_depth(const Level& level, u32 deepest) {
  const double root = std::exp2((level.bits - 1) / 2.0);
  return u32(std::min({double(deepest), root, 8 * level.rows().get_d() + 64}));
}

}  // namespace quern::tf
