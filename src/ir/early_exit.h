// A distance is nearly always too great without its last words. What only they need can wait until it matters.
#pragma once

#include "ir/stage.h"

namespace quern::ir {

struct EarlyExit {
  Code before, after;  // the cell stage, in two parts
  Id lower_bound;      // of the score, and known after the first part; for any other score, the score itself
};

EarlyExit find_early_exit(const Staged& staged);

}  // namespace quern::ir
