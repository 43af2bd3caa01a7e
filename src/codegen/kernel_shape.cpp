#include "codegen/kernel_shape.h"

#include <algorithm>
#include <bit>

#include "codegen/gpu_source.h"

namespace quern::codegen {
namespace {

// It leaves room for four blocks on a compute unit.
u32 tile_bytes(const gpu::GpuLimits& limits) { return std::min(limits.shared_bytes, 24u << 10); }

// A thread's rows share each load from the tile. With registers to spare, NVIDIA's compiler also interleaves them and
// reuses operands, and the register file limits a hash as much as the logic pipe does. So on an H100 a few warps with
// many rows are up to a tenth faster than many warps, unless they have to wait for memory.
KernelShape rows_for_nvidia(const ir::Staged& staged) {
  const auto few_warps = [](u32 rows, u32 resident) {
    return KernelShape{.rows_per_thread = rows, .threads = 128, .resident = resident};
  };
  const bool has_cells = staged.program.has_cells();
  const std::vector<ir::Id> nodes = nodes_of(staged[has_cells ? ir::Stage::cell : ir::Stage::row].code);
  if (!has_cells) return staged.program.has_many_rows && nodes.size() < 2000 ? few_warps(3, 4) : KernelShape{};
  if (staged.program.prologue || staged[ir::Stage::column].exports.empty() || nodes.size() >= 2000) return {};

  const size_t row_words = staged.exported_words(ir::Stage::row);
  const bool is_short = nodes.size() < 400 && row_words <= 16;
  if (std::ranges::any_of(nodes, [&](ir::Id id) { return staged.graph()[id].op == ir::Op::load; }))
    return {.rows_per_thread = row_words > 48 ? 1u : is_short ? 4u : 2u};
  if (is_short) return few_warps(row_words <= 8 ? 8 : 6, 4);
  if (row_words > 16) return row_words <= 68 ? few_warps(2, 3) : KernelShape{};
  return {.rows_per_thread = nodes.size() < 1200 ? 3u : 2u};
}

}  // namespace

// Before Volta a multiplication is three instructions. From Hopper on, adding a uniform word is off the logic pipe
// anyway.
ir::Target target_for(const gpu::GpuLimits& limits) {
  return {.sums = limits.generation < 7   ? ir::Sums::as_written
                  : limits.generation < 9 ? ir::Sums::all_by_multiply
                                          : ir::Sums::varying_by_multiply};
}

ir::Budget budget_for(const gpu::GpuLimits& limits) {
  return {.row_words = 96, .column_words = tile_bytes(limits) / 64};
}

KernelShape choose_shape(const ir::Staged& staged, const gpu::GpuLimits& limits) {
  KernelShape shape = limits.dialect != gpu::Dialect::opencl ? rows_for_nvidia(staged) : KernelShape{};
  constexpr size_t other_bytes = sizeof(LaunchHeader) + sizeof(u32) + sizeof(u64) * (3 + ir::launch_tables);
  const size_t room = (std::min(limits.argument_bytes, 4096u) / 8 * 8 - other_bytes) / 4;
  shape.direct_arguments = u32(std::min(room, staged.exported_words(ir::Stage::job)));

  const ir::Prologue* const prologue = staged.program.prologue.get();
  const size_t column_bytes = tile_bytes_per_column(staged), most_columns = prologue != nullptr ? 64 : 256;
  shape.tile_columns =
      u32(std::bit_floor(std::min(most_columns, tile_bytes(limits) / std::max<size_t>(column_bytes, 1))));
  // A thread's own memory is written through to the second-level cache, which then limits the rate.
  const size_t scratch_bytes = prologue != nullptr ? size_t(4) * shape.threads * (prologue->scratch_words | 1) : 0;
  shape.shares_scratch = scratch_bytes + shape.tile_columns * column_bytes <= std::min(limits.shared_bytes, 40u << 10);
  return shape;
}

}  // namespace quern::codegen
