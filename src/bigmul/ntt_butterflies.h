// Source code for the small transforms over a field that a thread does in its registers.
#pragma once

#include <set>
#include <string>

#include "bigmul/ntt_field.h"

namespace quern::bigmul {

// Defines dft_61(v, radix) or dft_31(v, radix) for these radices: powers of two, 3, 7 and 9.
std::string print_butterflies(const Field& field, const std::set<u32>& radices);

}  // namespace quern::bigmul
