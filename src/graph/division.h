// Division by a constant, in the fewest operations that the dividend's range allows.
#pragma once

#include "graph/word.h"

namespace quern {

// A word that is never above `most`. It has 32 bits if they are enough, and else 64.
struct Bounded {
  Word word;
  u64 most;
};

Bounded bounded(Word word, u64 most);

// As wide as the dividend, whose width must hold the divisor.
Word quotient_of(Bounded dividend, u64 divisor);

struct Division {
  Bounded quotient, remainder;
};

Division divide_with_remainder(Bounded dividend, u64 divisor);

}  // namespace quern
