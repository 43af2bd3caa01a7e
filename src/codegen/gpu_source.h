// One printer for CUDA and OpenCL.
//
// A block takes some rows and a span of columns. Each thread keeps a few rows in registers. The block computes a
// tile of columns into shared memory, one column a thread, and then all its threads walk that tile together.
#pragma once

#include <string>

#include "codegen/kernel_shape.h"
#include "ir/native.h"

namespace quern::codegen {

// The kernel is  quern(Arguments, u32* state, u32* out, const u32* other_arguments, const u32* table...),
// where Arguments is a LaunchHeader and then the direct arguments.
struct LaunchHeader {
  u32 first_row, rows, first_column, columns;
  u32 span;  // columns a block
  u32 bound;
  u32 improving;  // 2 to keep ties
  u32 state_rows, first_state_row;
  u32 one = 1;  // see Op::add_by_multiply
};

// `out` is an OutputHeader, and then a row, a column and a score for each report.
struct OutputHeader {
  u32 reports = 0;
  u32 best = 0;
  u32 cells = 0;
  u32 overflowed = 0;
};
constexpr u32 report_capacity = 65536;

size_t tile_bytes_per_column(const ir::Staged& staged);

std::string print_kernel(const ir::Staged& staged, const KernelShape& shape, gpu::Dialect dialect);
// It is launched like the others, with its scratch memory in the place of the other arguments.
std::string print_native_kernel(const ir::Native::Source& source, gpu::Dialect dialect);

}  // namespace quern::codegen
