// How a program's work is laid out over a GPU's threads, registers and shared memory.
#pragma once

#include "gpu/gpu.h"
#include "ir/passes.h"
#include "ir/stage.h"

namespace quern::codegen {

struct KernelShape {
  u32 rows_per_thread = 1;
  u32 tile_columns = 1;
  u32 direct_arguments = 0;     // job arguments passed by value; the others are read from a buffer
  bool shares_scratch = false;  // the threads' scratch tables are in shared memory, an odd number of words apart
  u32 threads = 256;            // of a block, at most
  u32 resident = 0;  // if not 0, the compiler may take registers until a compute unit holds only so many blocks
};

ir::Target target_for(const gpu::GpuLimits& limits);
// What the stages may export.
ir::Budget budget_for(const gpu::GpuLimits& limits);

KernelShape choose_shape(const ir::Staged& staged, const gpu::GpuLimits& limits);

}  // namespace quern::codegen
