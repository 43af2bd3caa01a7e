// A loop that is written by hand, for work that a graph cannot say: threads that cooperate, or tables in shared memory.
#pragma once

#include "gpu/gpu.h"
#include "ir/graph.h"

namespace quern::ir {

// Its launches have rows but no columns. It lays out the launch's state and its scratch memory as it likes.
struct Native {
  static constexpr u32 max_inputs = 8;

  // It defines NATIVE_KERNEL { ... }, in which a block takes ROWS rows from FIRST_ROW on, and ends with COUNT_ROWS. It
  // may name `a.job` (the inputs), `state`, `scratch`, and `table0` and so on. See codegen/dialects.h for the rest.
  struct Source {
    std::string text;
    u32 threads, rows;     // of a block; a small launch spreads its rows over more blocks
    u32 blocks_a_unit;     // that are worth having on a compute unit at a time
    u32 shared_bytes = 0;  // see gpu::KernelNeeds
  };

  struct Call {
    std::span<const u32> inputs;
    TableViews tables;
    u32 *state, *scratch;
    u32 first_row, end_row;
  };

  std::function<Source(const gpu::GpuLimits& limits)> for_gpu;
  std::function<void(const Call& call)> on_host;
  u32 rows_at_once = 1;  // that a thread of the host interleaves
};

}  // namespace quern::ir
