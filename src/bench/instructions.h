// The fewest instructions that NVIDIA's compiler could make of a kernel's innermost work.
#pragma once

#include "ir/stage.h"

namespace quern::bench {

struct Instructions {
  u32 logic = 0;  // that only the logic pipe runs
  u32 all = 0;
};

// For one cell, or in a kernel without cells, for one pass of its loop. What the compiler might merge, hoist or move
// to another pipe counts as nothing, so that a rate derived from this cannot be beaten.
Instructions min_instructions(const ir::Staged& staged);

}  // namespace quern::bench
