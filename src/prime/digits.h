// A residue modulo 2^p - 1 in the irrational base of Crandall and Fagin: word j stands for 2^ceil(j p / length).
#pragma once

#include "support/big.h"

namespace quern::prime {

// Fills all words. They are signed, and as near to zero as they can be. `value` is from 0 to 2^exponent - 1.
void to_digits(const Big& value, u32 exponent, Words& digits);

// Words may have any size. Gives the least residue that is not negative.
Big from_digits(const Words& digits, u32 exponent);

}  // namespace quern::prime
