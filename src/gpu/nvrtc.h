#pragma once

#include <string>

#include "base/types.h"

namespace quern::gpu {

// NVRTC's version. Throws an Error if it is not installed, or does not know this compute capability (90 for 9.0).
std::string nvrtc_version(int capability);

// CUDA source to machine code for one kind of card. Needs no driver.
Bytes nvrtc_compile(const std::string& source, int capability);

}  // namespace quern::gpu
