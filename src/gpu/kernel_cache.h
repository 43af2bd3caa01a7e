#pragma once

#include <functional>
#include <string_view>

#include "base/types.h"

namespace quern::gpu {

// The binary for `source`, from the disk if this `compiler` (its version, options and device) has built it before.
// A damaged entry is built again, and a cache that cannot be written only costs time.
Bytes cached_binary(std::string_view compiler, std::string_view source, const std::function<Bytes()>& compile);

}  // namespace quern::gpu
