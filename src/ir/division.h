// Division by a constant, in the fewest operations that the dividend's range allows.
#pragma once

#include "ir/value.h"

namespace quern::ir {

// A word that is never above `maximum`. It has 32 bits if they are enough, and else 64.
struct Bounded {
  Value word;
  u64 maximum;
};

Bounded bounded(Value word, u64 maximum);

// As wide as the dividend, whose width must hold the divisor.
Value quotient_of(Bounded dividend, u64 divisor);

// The quotient, or one less, by a divisor that is no power of two.
Value estimated_quotient(Bounded dividend, u64 divisor);

struct Division {
  Bounded quotient, remainder;
};

Division divide_with_remainder(Bounded dividend, u64 divisor);

}  // namespace quern::ir
