#pragma once

#include <map>
#include <string>

#include "base/types.h"

namespace quern::gpu {

struct KernelProfile {
  u64 calls = 0;
  double seconds = 0;
  u32 registers = 0;
  double occupancy = 0;
};

// By the kernels' names.
using KernelProfiles = std::map<std::string, KernelProfile>;

}  // namespace quern::gpu
