#include "mersenne/number.h"

#include "base/text.h"
#include "bigmul/shape.h"

namespace quern::mersenne {

Big Number::divisor() const {
  Big product = 1;
  for (const Big& factor : factors) product *= factor;
  return product;
}

std::string Number::name() const {
  std::string text = fmt::format("2^{}{}1", exponent, is_plus ? '+' : '-');
  if (!factors.empty()) text = "(" + text + ")";
  for (const Big& factor : factors) text += '/' + factor.get_str();
  return text;
}

u32 parse_exponent(std::string_view text, bool is_plus) {
  return parse_exponent(text, is_plus, bigmul::largest_exponent);
}

u32 parse_exponent(std::string_view text, bool is_plus, u32 largest) {
  std::string digits = ascii_lower(trim_spaces(text));
  const std::string_view before = is_plus ? "(2^" : "2^", after = is_plus ? "+1)/3" : "-1";
  if (digits.starts_with(before) && digits.ends_with(after))
    digits = digits.substr(before.size(), digits.size() - before.size() - after.size());
  if (digits.starts_with(is_plus ? 'w' : 'm')) digits.erase(0, 1);
  for (size_t end = digits.size(); end > 4 && (digits[end - 4] == ',' || digits[end - 4] == '_'); end -= 4)
    digits.erase(end - 4, 1);
  const std::optional<Big> number = parse_big(digits);
  if (!number) throw Error("'{:.100}' is not an exponent; for {}9941{}, write 9941", printable(text), before, after);
  if (const u32 minimum = is_plus ? 3 : 2; *number < minimum || *number > largest)
    throw Error("the exponent {:.100} is out of range: it must be from {} to {}", digits, minimum, largest);
  const auto exponent = u32(number->get_ui());
  for (u64 factor = 2; factor * factor <= exponent; ++factor) {
    if (exponent % factor != 0) continue;
    if (is_plus) throw Error("the exponent {} is not prime: it is a multiple of {}", exponent, factor);
    throw Error("the exponent {0} is not prime, so neither is 2^{0}-1: it is a multiple of 2^{1}-1", exponent, factor);
  }
  return exponent;
}

Big parse_factor(std::string_view text) {
  const std::optional<Big> factor = parse_big(trim_spaces(text));
  if (!factor || *factor < 2) throw Error("'{:.100}' is not a factor; write it in decimal digits", printable(text));
  return *factor;
}

std::vector<Big> parse_factors(std::string_view text) {
  std::vector<Big> factors;
  for (const std::string_view field : split(text, ',')) factors.push_back(parse_factor(field));
  return factors;
}

void check_factors(const Number& number) {
  Number so_far{number.exponent, number.is_plus};
  Big divisor = 1, power;
  for (const Big& factor : number.factors) {
    divisor *= factor;
    mpz_powm_ui(power.get_mpz_t(), Big(2).get_mpz_t(), number.exponent, divisor.get_mpz_t());
    if ((power + (number.is_plus ? 1 : -1)) % divisor != 0)
      throw Error("{:.100} is not a factor of {:.200}", factor.get_str(), so_far.name());
    so_far.factors.push_back(factor);
  }
  if (mpz_sizeinbase(divisor.get_mpz_t(), 2) >= number.exponent && number.cofactor() == 1)
    throw Error("these factors make up the whole number, so nothing is left to test");
  if (number.is_plus && divisor % 3 != 0)
    throw Error("2^{}+1 is a multiple of 3, which must be among its known factors", number.exponent);
}

}  // namespace quern::mersenne
