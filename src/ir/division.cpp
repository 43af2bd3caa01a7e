#include "ir/division.h"

namespace quern::ir {
namespace {

using u128 = __uint128_t;

// With m = ceil(2^k / d), n * m >> k is exact while n * (m * d - 2^k) < 2^k.
std::optional<Value> exact_quotient(Bounded dividend, u64 divisor) {
  for (u64 shift = 0; dividend.word.width() == 32 && divisor >> shift != 1; ++shift) {
    const u64 power = u64(1) << (32 + shift), factor = divide_up(power, divisor);
    if (u128(dividend.maximum) * (factor * divisor - power) < power) return mul_high(dividend.word, factor) >> shift;
  }
  return std::nullopt;
}

}  // namespace

// Where the quotient is small, the dividend's top 32 bits are enough: what is dropped from them and
// from the reciprocal each costs under 2^-shift.
Value estimated_quotient(Bounded dividend, u64 divisor) {
  const int dropped = std::max(0, int(std::bit_width(dividend.maximum)) - 32);
  const int shift = int(std::bit_width(divisor)) - 1 - dropped;
  if (shift < 1) return mul_high(dividend.word, u64((u128(1) << 64) / divisor));
  const u64 reciprocal = u64((u128(1) << (dropped + 32 + shift)) / divisor);
  return mul_high(resize(dividend.word >> u64(dropped), 32), reciprocal) >> u64(shift);
}

Bounded bounded(Value word, u64 maximum) {
  const unsigned width = maximum >> 32 == 0 ? 32 : 64;
  return {word.width() == width ? word : resize(word, width), maximum};
}

// Where no short reciprocal is exact, this is figure 4.1 of Granlund and Montgomery's "Division by invariant integers
// using multiplication".
Value quotient_of(Bounded dividend, u64 divisor) {
  const Value whole = dividend.word;
  const u64 bits = std::bit_width(divisor - 1);
  if (std::has_single_bit(divisor)) return whole >> bits;
  if (const auto quotient = exact_quotient(dividend, divisor)) return *quotient;
  const Value high = mul_high(whole, u64((((u128(1) << bits) - divisor) << whole.width()) / divisor + 1));
  return (high + ((whole - high) >> 1)) >> (bits - 1);
}

Division divide_with_remainder(Bounded dividend, u64 divisor) {
  const auto parts = [&](Value quotient, Value remainder) {
    return Division{bounded(quotient, dividend.maximum / divisor), bounded(remainder, divisor - 1)};
  };
  const Value whole = dividend.word;
  if (dividend.maximum < divisor) return {bounded(whole.like(0), 0), dividend};
  if (std::has_single_bit(divisor)) return parts(whole >> u64(std::countr_zero(divisor)), whole & (divisor - 1));
  if (const auto quotient = exact_quotient(dividend, divisor))
    return parts(*quotient, whole + *quotient * (0 - divisor));

  const Value estimate = bounded(estimated_quotient(dividend, divisor), dividend.maximum / divisor).word;
  if (divisor >> 31 == 0) {
    // With one more than the estimate, the rest is negative exactly if that is too many.
    const Value rest = resize(whole, 32) + resize(estimate + 1, 32) * (0 - divisor), too_many = rest >> 31;
    return parts(estimate + 1 - resize(too_many, estimate.width()), rest + too_many * divisor);
  }
  const Value rest = whole + resize(estimate, whole.width()) * (0 - divisor), was_right = less(rest, divisor);
  return parts(select(resize(was_right, estimate.width()), estimate, estimate + 1),
               select(was_right, rest, rest - divisor));
}

}  // namespace quern::ir
