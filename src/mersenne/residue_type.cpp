#include "mersenne/residue_type.h"

namespace quern::mersenne {
namespace {

// 2^p - 1 leaves 1 when divided by 3.
Big third_of(Big value, u32 exponent) {
  value += (3 - mpz_fdiv_ui(value.get_mpz_t(), 3)) % 3 * bigmul::mersenne_number(exponent);
  mpz_divexact_ui(value.get_mpz_t(), value.get_mpz_t(), 3);
  return value;
}

}  // namespace

ResidueType::ResidueType(Number number, u32 type)
    : number_(std::move(number)), type_(type == 5 && number_.factors.empty() ? 1 : type) {
  if (type < 1 || type > 5) throw Error("there is no residue type {}; they go from 1 to 5", type);
  // No test applies to 3, which is prime by inspection.
  if (number_.exponent <= 3 && number_.cofactor() == 3) return;
  iterations_ = number_.exponent - u32(is_halved());
  if (number_.factors.empty() || type_ == 5) return;
  odd_power_ = Big(number_.cofactor() + (type_ <= 2 ? -1 : 1)) >> u32(is_halved());
  iterations_ = mpz_sizeinbase(odd_power_->get_mpz_t(), 2) - 1;
}

Big ResidueType::residue(Big last) const {
  if (iterations_ == 0) return 1;
  if (odd_power_) return last % number_.cofactor();
  if (number_.is_plus || type_ == 3 || type_ == 4) return last;
  last = third_of(last, number_.exponent);
  return type_ == 2 ? last : third_of(last, number_.exponent);
}

// If C is prime, then 3^C is 3, and so 3^(dC - 1) is 3^(d - 1).
Big ResidueType::prime_residue() const {
  if (type_ != 5) return type_ == 3 ? 9 : type_ == 4 ? 3 : 1;
  const Big power = number_.divisor() - 1;
  Big value = 1;
  for (size_t bit = mpz_sizeinbase(power.get_mpz_t(), 2); bit-- != 0;)
    value = reduce(value * value * (mpz_tstbit(power.get_mpz_t(), bit) != 0 ? 3 : 1), number_.modulus());
  return value;
}

bool ResidueType::is_prime(const Big& residue, const Big& prime_residue) const {
  const auto is_multiple = [&](const Big& value) { return reduce(value * number_.divisor(), number_.modulus()) == 0; };
  return iterations_ == 0 || is_multiple(abs(residue - prime_residue)) ||
         (is_halved() && is_multiple(residue + prime_residue));
}

}  // namespace quern::mersenne
