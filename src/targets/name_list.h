// Lists of names as communities keep them: `0xHEX,name`, `hex name`, `hash:name` or bare names, perhaps under a
// header, with the hashes in hex or in decimal.
#pragma once

#include <functional>

#include "base/lines.h"

namespace quern::targets {

constexpr size_t longest_name = 255;

struct NameRow {
  std::string_view number;  // empty for a bare name; it may end in a colon and a seed
  Bytes name;               // empty if it is not known
};

// A BadLine from `take` becomes a warning. With `seeded`, 8 hex digits after a colon are a seed.
void for_each_row(const Path& path, bool seeded, const Warn& warn, const std::function<void(const NameRow&)>& take);

}  // namespace quern::targets
