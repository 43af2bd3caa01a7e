#pragma once

#include "quern/search.h"

namespace quern::cli {

// Prints the candidates or, with `counts`, their number.
int show_candidates(const v1::Search& search, bool counts, bool json, bool quiet);

}  // namespace quern::cli
