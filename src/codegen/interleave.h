// List scheduling. A depth-first order runs each chain of operations by itself, and a processor looks too little ahead
// to overlap the next.
#pragma once

#include <vector>

#include "ir/graph.h"

namespace quern::codegen {

// Straight-line code, in an order that keeps four vector pipes busy where a rotation takes three instructions.
std::vector<ir::Id> interleaved(const ir::Graph& graph, const std::vector<ir::Id>& nodes);

}  // namespace quern::codegen
