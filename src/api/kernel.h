#pragma once

#include "api/boundary.h"
#include "emit/gpu_source.h"

namespace quern::detail {

// A user's source as a compiler gets it.
std::string with_prelude(std::string_view source, const v1::KernelOptions& options, Dialect dialect, bool is_gpu);

}  // namespace quern::detail
