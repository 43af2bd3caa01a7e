#pragma once

#include <optional>

#include "base/files.h"

namespace quern::cli {

struct TableOptions {
  Path folder;
  std::optional<Path> charsets;
  std::optional<double> success;
  std::optional<u64> samples;
  bool perfect = false, is_dry_run = false;
};

}  // namespace quern::cli
