// The integer transform's kernels, and the tables that they read.
#pragma once

#include "bigmul/kernel_source.h"

namespace quern::bigmul {

KernelSource print_integer_step(Step step, const Shape& shape, Modulus modulus, const gpu::GpuLimits& limits,
                                bool is_gpu);
TransformTables make_integer_tables(const Shape& shape, Modulus modulus);

// The shared memory of a block.
u32 integer_tile_bytes(Direction direction, const Pass& pass, u32 planes);

}  // namespace quern::bigmul
