// A residue in the irrational base of Crandall and Fagin: word j stands for 2^ceil(j p / length).
#pragma once

#include "bigmul/arithmetic.h"

namespace quern::bigmul {

// Fills all words. They are signed, and as near to zero as they can be. `value` is from 0 to 2^p. Wide ones have
// 64 bits, and others 32.
void to_digits(const Big& value, Modulus modulus, Words& digits, bool are_wide = false);

// Words may have any size up to 62 bits. Gives the least residue that is not negative.
Big from_digits(const Words& digits, Modulus modulus, bool are_wide = false);

}  // namespace quern::bigmul
