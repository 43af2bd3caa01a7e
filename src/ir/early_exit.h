// A distance is nearly always too great without its last words. What only they need can wait until it matters.
#pragma once

#include "ir/stage.h"

namespace quern::ir {

// A part of the cell stage. A cell needs the next part only if this node is below the launch's bound.
struct EarlyExit {
  Code code;
  Id lower_bound;  // of the score; in the last part, the score itself
};

// For any score but a distance there is one part.
std::vector<EarlyExit> early_exits(const Staged& staged);

}  // namespace quern::ir
