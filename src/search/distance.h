// The goal of a nearest-hash search: the number of bits in which two digests differ.
#pragma once

#include <span>
#include <string_view>

#include "graph/word.h"

namespace quern {

u32 distance(std::string_view digest, std::string_view target);

// The target is the program's first inputs.
Word distance_to_inputs(std::span<const Word> digest);

// The chance that a random digest of this many bits is within `most` of a target.
double chance_within(size_t bits, size_t most);

}  // namespace quern
