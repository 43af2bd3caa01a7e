// Proves that a piece of a graph is affine over XOR, however it is spelled: a CRC may shift and mask, branch on a bit,
// or look up a table.
#pragma once

#include "mitm/step.h"

namespace quern::mitm {

// What each bit of the first node flips in the last, if that is the same for all values and all other operands.
// `nodes` is in order, and holds all that lies between the two.
std::optional<BitMatrix> matrix_of(const MaskGraph& hash, const std::vector<ir::Id>& nodes);

}  // namespace quern::mitm
