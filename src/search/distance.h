// The goal of a nearest-hash search: the number of bits in which two digests differ.
#pragma once

#include <string_view>

#include "search/goal.h"

namespace quern::search {

u32 distance(std::string_view digest, std::string_view target);

// Distances below the bound. If `improving`, only those that beat all before them in their launch.
std::shared_ptr<const Goal> nearer_than(const hash::Hash& hash, Bytes target, u32 bound, bool improving);

// The chance that a random digest of this many bits is within `maximum` of a target.
double chance_within(size_t bits, size_t maximum);

}  // namespace quern::search
