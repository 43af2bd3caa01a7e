// The split of a batch into blocks.
#pragma once

#include <span>

#include "flac/plan.h"
#include "flac/subframe.h"

namespace quern_flac {

// Every block that a split of `length` samples could have, in the order of their starts.
std::vector<Block> possible_blocks(const Plan& plan, u32 length);

// Those of them that cover the samples in the fewest bits: a shortest path, whose edges are the blocks.
std::vector<Block> cheapest_split(const Plan& plan, std::span<const Block> blocks, std::span<const u32> bits);

}  // namespace quern_flac
