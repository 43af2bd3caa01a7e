// Applies a rule to the words in all of a CPU's SIMD lanes at once.
#pragma once

#include "ir/graph.h"

namespace quern::search {

// As ir::Prologue::for_lanes, for the prologue of cell_prologue.h.
ir::Prologue::AllLanes rules_for_lanes(std::span<const u32> scratch, const ir::TableViews& tables, u32 capacity,
                                       bool widens);

}  // namespace quern::search
