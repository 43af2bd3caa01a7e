#pragma once

#include "api/boundary.h"
#include "codegen/gpu_source.h"

namespace quern::detail {

// A user's source as a compiler gets it.
std::string with_prelude(std::string_view source, const v1::KernelOptions& options, gpu::Dialect dialect, bool is_gpu);

// NVIDIA's OpenCL pays no heed to #line, so its complaints count the lines of `whole`, which with_prelude made.
std::string with_own_lines(std::string log, std::string_view whole, const v1::KernelOptions& options);

}  // namespace quern::detail
