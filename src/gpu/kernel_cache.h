#pragma once

#include <functional>
#include <string_view>

#include "base/types.h"

namespace quern::gpu {

constexpr u64 max_kernel_cache_bytes = 256 << 20;

// The binary for `source`, from the disk if this `compiler` (its version, options and device) has built it before.
// It is given to `load`. An entry that is damaged, or that `load` refuses with an Error, is built again, and a cache
// that cannot be written only costs time.
Bytes cached_binary(
    std::string_view compiler, std::string_view source, const std::function<Bytes()>& compile,
    const std::function<void(const Bytes&)>& load = [](const Bytes&) {});

}  // namespace quern::gpu
