// Which built-in hashes give some known pairs of a hash and a name.
#pragma once

#include <vector>

#include "base/lines.h"
#include "hash/expression.h"

namespace quern::targets {

struct Fit {
  std::string hash;  // as -m takes it
  size_t pairs;
};

struct Identified {
  size_t pairs;           // that were tried
  std::vector<Fit> fits;  // the best first; each fits at least half of them
  std::string first_miss{};
};

// From a list of names with their hashes, which are in hex or in decimal unless `only_decimal`. A row without a name
// is passed over. With `own`, that is the only fit, however few it has.
Identified identify(const Path& path, bool only_decimal, const Warn& warn, const hash::Expression* own = nullptr);

}  // namespace quern::targets
