// The lengths and shapes of the integer transform.
#pragma once

#include "bigmul/shape.h"

namespace quern::bigmul {

constexpr u32 longest_integer_row = 2048;

const std::vector<u32>& integer_lengths();
u32 largest_integer_exponent(u32 length);
std::vector<Shape> integer_shapes(u32 length, const gpu::GpuLimits& limits, const gpu::DeviceInfo& device);

}  // namespace quern::bigmul
