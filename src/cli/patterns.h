#pragma once

#include "cli/options.h"

namespace quern::cli {

// The operands as patterns, with the sets, word lists and range of the options.
std::shared_ptr<PatternSpace> pattern_space(const Options& options);

}  // namespace quern::cli
