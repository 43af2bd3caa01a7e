// The primes that strike candidates out.
#pragma once

#include "tf/range.h"

namespace quern::tf {

// The first ones, from 13 to 61, are struck a word at a time.
constexpr u32 pattern_primes = 13;

// Four words a prime, as first_multiple.cl takes them. They go from 13 to `last`, without the exponent.
Words sieve_table(u32 exponent, u32 last);

// How many of a table's primes are at most `last`.
u32 primes_up_to(const Words& table, u64 last);

// The largest prime that is worth striking with, in rows of this level. It is below every candidate.
u32 sieve_depth(const Level& level, u32 deepest);

}  // namespace quern::tf
