#pragma once

#include <optional>

#include "support/files.h"

namespace quern::cli {

struct PrimeOptions {
  bool lucas_lehmer = false;
  std::optional<u64> iterations, fault_at, length;
  std::optional<Path> folder;
};

}  // namespace quern::cli
