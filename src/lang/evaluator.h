// Runs a function by walking its tree, on plain integers. This confirms hits, so it knows nothing of graphs.
#pragma once

#include "lang/syntax.h"

namespace quern::lang {

// The function takes no parameter, or only a seed. `after` gets the memory as it leaves it, and may be the source's
// own.
u64 evaluate(const Source& source, const Function& function, std::string_view text, u64 seed, Memory* after = nullptr);

}  // namespace quern::lang
