// Counts and positions are big integers: 63^50 is an ordinary space.
#pragma once

#include <gmpxx.h>

#include <optional>
#include <string_view>

#include "base/types.h"

namespace quern {

using Big = mpz_class;

static_assert(sizeof(unsigned long) == sizeof(u64), "GMP's small integers must have 64 bits");

inline u64 at_most(const Big& value, u64 limit) { return value < limit ? value.get_ui() : limit; }

// Removes the lowest digit of `number` in base `radix`, and returns it.
inline u64 take_digit(Big& number, u64 radix) { return mpz_fdiv_q_ui(number.get_mpz_t(), number.get_mpz_t(), radix); }

// Decimal digits, and nothing else.
inline std::optional<Big> parse_big(std::string_view digits) {
  if (digits.empty() || digits.find_first_not_of("0123456789") != std::string_view::npos) return std::nullopt;
  return Big(std::string(digits), 10);
}

// The positions from `begin` up to, but not including, `end`.
struct Interval {
  Big begin, end;

  Big size() const { return end - begin; }
  bool empty() const { return end <= begin; }
  bool contains(const Big& position) const { return begin <= position && position < end; }
};

}  // namespace quern
