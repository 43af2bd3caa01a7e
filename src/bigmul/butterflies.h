// Source code for the small Fourier transforms that a thread does in its registers.
#pragma once

#include <complex>
#include <set>
#include <string>

#include "base/types.h"

namespace quern::bigmul {

// exp(-2 pi i k / n), exact on the axes and as precise near them as elsewhere.
std::complex<long double> root_of_unity(u64 k, u64 n);

// Defines dft(v, radix) for these radices, whose prime factors are 2, 3 and 5.
std::string print_butterflies(const std::set<u32>& radices);

}  // namespace quern::bigmul
