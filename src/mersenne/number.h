// The numbers that can be tested: 2^p - 1 or 2^p + 1, divided by the factors that are known.
#pragma once

#include "bigmul/arithmetic.h"

namespace quern::mersenne {

struct Number {
  u32 exponent = 0;
  bool is_plus = false;  // then 3 is among the factors
  std::vector<Big> factors{};

  bigmul::Modulus modulus() const { return {exponent, is_plus}; }
  Big divisor() const;
  Big cofactor() const { return modulus().value() / divisor(); }
  std::string name() const;  // such as (2^11-1)/23
};

// Each throws an Error that says why there is no number to test.
u32 parse_exponent(std::string_view text, bool is_plus = false);
u32 parse_exponent(std::string_view text, bool is_plus, u32 largest);
Big parse_factor(std::string_view text);
// With commas between them.
std::vector<Big> parse_factors(std::string_view text);
void check_factors(const Number& number);

}  // namespace quern::mersenne
