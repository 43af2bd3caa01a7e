#include "mersenne/pm1_factors.h"

#include <algorithm>
#include <map>

#include "mersenne/sieve.h"

namespace quern::mersenne {
namespace {

Big power_modulo(const Big& base, u64 power, const Big& modulus) {
  Big result;
  mpz_powm_ui(result.get_mpz_t(), base.get_mpz_t(), power, modulus.get_mpz_t());
  return result;
}

// The first divisor that shows, and the prime at which it does.
struct Sighting {
  Big divisor = 1;
  u64 prime = 0;
};

// P-1 again, but modulo a small number, and with a GCD after every prime.
Sighting first_sighting(const Big& number, Big x, u32 exponent, Bounds bounds) {
  Sighting seen;
  const auto shows = [&](const Big& value, u64 prime) { return (seen = {gcd(value - 1, number), prime}).divisor != 1; };
  if (shows(x, 0)) return seen;
  for (const u64 prime : {u64(2), u64(exponent)})
    if (shows(x = power_modulo(x, prime, number), prime)) return seen;
  for (PrimeStream primes(1, bounds.b1); !primes.empty(); primes.pop())
    for (u64 power = primes.front(); power <= bounds.b1; power *= primes.front())
      if (shows(x = power_modulo(x, primes.front(), number), primes.front())) return seen;

  std::map<u64, Big> gaps;
  Big y = 1;
  u64 before = 0;
  for (PrimeStream primes(bounds.b1, bounds.b2); !primes.empty(); before = primes.front(), primes.pop()) {
    Big& gap = gaps[primes.front() - before];
    if (gap == 0) gap = power_modulo(x, primes.front() - before, number);
    if (shows(y = y * gap % number, primes.front())) break;
  }
  return seen;
}

// When all factors show at one prime, that prime goes first in the next try.
std::optional<Big> proper_divisor(const Big& number, u32 exponent, Bounds bounds) {
  for (const int base : {3, 5, 7, 11})
    for (Big x = base;;) {
      const Sighting seen = first_sighting(number, x, exponent, bounds);
      if (seen.divisor != 1 && seen.divisor != number) return seen.divisor;
      if (seen.divisor == 1 || seen.prime == 0) break;
      x = power_modulo(x, seen.prime, number);
    }
  return std::nullopt;
}

}  // namespace

// A prime is in the primorial of the k-th root of B1 if its k-th power is at most B1.
Big stage_1_exponent(u32 exponent, u64 b1) {
  Big product = Big(2) * exponent, part;
  for (u32 k = 63; k != 0; --k) {
    mpz_root(part.get_mpz_t(), Big(b1).get_mpz_t(), k);
    mpz_primorial_ui(part.get_mpz_t(), part.get_ui());
    product *= part;
  }
  return product;
}

std::vector<Big> split_divisor(const Big& divisor, u32 exponent, Bounds bounds) {
  std::vector<Big> factors;
  for (std::vector<Big> left = {divisor}; !left.empty();) {
    const Big number = left.back();
    left.pop_back();
    if (number == 1) continue;
    const bool is_prime = mpz_probab_prime_p(number.get_mpz_t(), 25) != 0;
    if (const auto part = is_prime ? std::nullopt : proper_divisor(number, exponent, bounds))
      left.insert(left.end(), {*part, number / *part});
    else
      factors.push_back(number);
  }
  std::sort(factors.begin(), factors.end());
  return factors;
}

}  // namespace quern::mersenne
