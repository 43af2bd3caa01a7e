#include "tf/witness.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace quern::tf {
namespace {

constexpr double most_expected = 2000;

}  // namespace

Big residue_of(u32 exponent, const Big& q) {
  Big residue = 2;
  mpz_powm_ui(residue.get_mpz_t(), residue.get_mpz_t(), exponent, q.get_mpz_t());
  return residue;
}

// With up to 24 rounds, GMP does the Baillie-PSW test alone, which no known composite passes.
bool is_prime(const Big& q) { return mpz_probab_prime_p(q.get_mpz_t(), 24) != 0; }

// From the largest term down.
double chance_of_at_most(u64 count, double expected) {
  if (double(count) >= expected) return 1;  // or at least a half, which is all that matters
  int sign = 0;
  double term = std::exp(double(count) * std::log(expected) - expected - lgamma_r(double(count + 1), &sign)),
         sum = term;
  for (; count > 0 && term > 1e-6 * sum; --count) sum += term *= double(count) / expected;
  return sum;
}

WitnessRule::WitnessRule(const Range& range) : range_(range) {
  range.check();
  ks_ = range.own_ks();
  for (double count = expected_in(range.asked_ks(), 0); count > most_expected; count /= 2) ++bits_;
}

WitnessRule::WitnessRule(const Range& range, u32 bits) : WitnessRule(range) {
  const double count = expected_in(range.asked_ks(), bits);
  if (bits != bits_ && (count < 0.4999 * most_expected || count > 1.0002 * most_expected))
    throw Error("its witnesses have {} bits, and this range calls for {}", bits, bits_);
  bits_ = bits;
}

std::optional<std::string> WitnessRule::objection_to(const Big& q) const {
  const Big step = 2 * Big(range_.exponent);
  if (q % step != 1 || (q % 8 != 1 && q % 8 != 7)) return "is not a candidate";
  if (!ks_.contains(q / step)) return "is outside the range";
  if (mpz_congruent_2exp_p(residue_of(range_.exponent, q).get_mpz_t(), Big(1).get_mpz_t(), bits_) == 0)
    return fmt::format("leaves a residue that is not 1 modulo 2^{}", bits_);
  if (!is_prime(q)) return "is not prime";
  return std::nullopt;
}

double WitnessRule::expected() const { return expected_in(ks_, bits_); }

double WitnessRule::expected_in(const Interval& ks, u32 bits) const {
  return std::ldexp(range_.expected_primes(ks), -int(bits));
}

std::vector<Big> factors_among(u32 exponent, const std::vector<Big>& witnesses) {
  std::vector<Big> factors;
  std::ranges::copy_if(witnesses, std::back_inserter(factors),
                       [&](const Big& q) { return residue_of(exponent, q) == 1; });
  return factors;
}

}  // namespace quern::tf
