// Runs programs on any Gpu: fits the kernel's shape to the card, and gives each pending launch its own queue.
#include <algorithm>
#include <bit>
#include <deque>
#include <list>

#include "base/error.h"
#include "codegen/gpu_source.h"
#include "device/gpu_device.h"
#include "device/launch.h"
#include "gpu/buffer_pool.h"
#include "gpu/timed_stream.h"
#include "ir/interpreter.h"
#include "ir/passes.h"

namespace quern::device {
namespace {

constexpr size_t header_words = sizeof(codegen::OutputHeader) / 4, report_words = sizeof(Report) / 4;

template <class Struct>
auto words_of(const Struct& value) {
  return std::bit_cast<std::array<u32, sizeof(Struct) / 4>>(value);
}

struct GpuKernel : Kernel {
  using Kernel::Kernel;

  codegen::KernelShape shape;
  std::unique_ptr<gpu::GpuFunction> function;
  u32 threads = 0;
};

struct GpuState : State {
  std::shared_ptr<gpu::GpuBuffer> buffer;
};

class GpuDevice final : public Device {
 public:
  explicit GpuDevice(std::unique_ptr<gpu::Gpu> gpu) : gpu_(std::move(gpu)), limits_(gpu_->limits()) {}
  ~GpuDevice() override { stream_.finish(); }

  const gpu::DeviceInfo& info() const override { return gpu_->info(); }
  gpu::Gpu* gpu() override { return gpu_.get(); }

  std::shared_ptr<const Kernel> compile(const ir::Program& program) override {
    if (program.native) return compile_native(program);
    const ir::Target target = codegen::target_for(limits_);
    auto kernel = std::make_shared<GpuKernel>(stage(optimize(program, target), codegen::budget_for(limits_)));
    codegen::KernelShape& shape = kernel->shape;
    for (shape = codegen::choose_shape(kernel->staged, limits_);; shape.rows_per_thread /= 2) {
      kernel->function = gpu_->build(print_kernel(kernel->staged, shape, limits_.dialect));
      if (shape.rows_per_thread == 1 || kernel->function->spilled_bytes == 0) break;
    }
    const gpu::GpuFunction& function = *kernel->function;
    const u32 wanted = info().is_gpu ? shape.threads : 32;  // a CPU runs a block on one core
    kernel->threads = std::bit_floor(std::min({wanted, limits_.threads_per_block, function.threads_per_block}));
    if (kernel->threads == 0) throw DeviceError("it has too few registers for this kernel");
    kernel->rows_at_once = kernel->threads * shape.rows_per_thread;
    kernel->rows_per_thread = shape.rows_per_thread;
    kernel->registers = function.registers;
    kernel->occupancy = function.occupancy;
    return kernel;
  }

  std::shared_ptr<State> make_state(u32 rows, u32 words_per_row, const Words& contents) override {
    auto state = std::make_shared<GpuState>();
    state->rows = rows;
    state->words_per_row = words_per_row;
    state->buffer = gpu_->allocate(state->size());
    if (!contents.empty()) gpu_->write(*state->buffer, contents);
    return state;
  }

  void set_overlap(bool allowed) override { overlaps_ = allowed; }

  void submit(Launch launch) override {
    const auto& kernel = dynamic_cast<const GpuKernel&>(*launch.kernel);
    const auto* state = dynamic_cast<const GpuState*>(launch.state.get());
    const Rectangle area = launch.area;
    const bool is_native = kernel.staged.program.native != nullptr;
    const u32 row_groups = divide_up(area.rows, kernel.rows_at_once);
    const u32 span = is_native ? std::min(kernel.rows_at_once, divide_up(area.rows, info().compute_units))
                               : choose_span(kernel, row_groups, area.columns);
    const u32 blocks = is_native ? divide_up(area.rows, span) : row_groups * divide_up(area.columns, span);
    const auto header = words_of(codegen::LaunchHeader{area.first_row, area.rows, area.first_column, area.columns, span,
                                                       launch.bound, launch.improving ? 1 + u32(launch.keeps_ties) : 0,
                                                       state != nullptr ? state->rows : 0, launch.first_state_row});
    Words arguments = is_native ? launch.inputs : job_arguments(kernel.staged, launch.inputs, launch.table_views());
    const SharedBuffer others = is_native ? dynamic_cast<const GpuState&>(*launch.scratch).buffer
                                          : upload(std::span(arguments).subspan(kernel.shape.direct_arguments));
    arguments.resize(kernel.shape.direct_arguments + 1);
    arguments.insert(arguments.begin(), header.begin(), header.end());

    Slot slot{launch, take_queue(), take_buffer(header_words + report_words * codegen::report_capacity), {others}};
    gpu_->write(*slot.out, words_of(codegen::OutputHeader{.best = launch.bound}));
    if (launch.snapshot) slot.snapshot = take_buffer(launch.snapshot_size());
    std::vector<const gpu::GpuBuffer*> buffers = {state != nullptr ? state->buffer.get() : slot.out.get(),
                                                  slot.out.get(), others.get()};
    for (const auto& table : launch.tables)
      buffers.push_back(table ? slot.inputs.emplace_back(upload_once(table)).get() : others.get());

    if (!ordered_queue_) ordered_queue_ = gpu_->make_queue();
    gpu::GpuQueue& queue = state != nullptr || !overlaps_ ? *ordered_queue_ : *slot.queue;
    const Slot& pending = slots_.emplace_back(std::move(slot));
    stream_.begin(queue);
    queue.launch(*kernel.function, blocks, kernel.threads, arguments, buffers);
    if (pending.snapshot) queue.copy(*pending.snapshot, *state->buffer, launch.snapshot_size());
    stream_.end();
  }

  std::optional<Outcome> poll() override {
    const std::optional<gpu::TimedStream::Timing> timing = stream_.poll();
    if (!timing) return std::nullopt;
    Slot slot = std::move(slots_.front());
    slots_.pop_front();
    idle_queues_.push_back(std::move(slot.queue));
    Outcome outcome = read_output(*slot.out);
    std::tie(outcome.start, outcome.end) = std::pair(timing->start, timing->end);
    if (slot.snapshot) {
      outcome.snapshot.resize(slot.launch.snapshot_size());
      gpu_->read(*slot.snapshot, 0, outcome.snapshot);
    }
    return outcome;
  }

 private:
  using SharedBuffer = std::shared_ptr<gpu::GpuBuffer>;

  // All that a pending launch uses.
  struct Slot {
    Launch launch;
    std::unique_ptr<gpu::GpuQueue> queue;
    SharedBuffer out;
    std::vector<SharedBuffer> inputs;
    SharedBuffer snapshot{};
  };

  struct Table {
    std::weak_ptr<const Words> source;
    SharedBuffer buffer;
  };

  std::shared_ptr<const Kernel> compile_native(const ir::Program& program) {
    const ir::Native::Source source = program.native->for_gpu(limits_);
    auto kernel = std::make_shared<GpuKernel>(stage(program));
    kernel->shape.direct_arguments = ir::Native::max_inputs;
    kernel->function = gpu_->build_for(codegen::print_native_kernel(source, limits_.dialect), {source.shared_bytes});
    kernel->threads = source.threads;
    if (kernel->function->threads_per_block < source.threads)
      throw DeviceError("it has too few registers for this kernel");
    const u32 resident = kernel->function->resident_threads / source.threads;
    kernel->rows_at_once = source.rows;
    kernel->rows_to_fill = info().compute_units * source.rows *
                           (!info().is_gpu ? 1 : std::min(resident != 0 ? resident : ~0u, source.blocks_a_unit));
    kernel->registers = kernel->function->registers;
    kernel->occupancy = kernel->function->occupancy;
    return kernel;
  }

  std::unique_ptr<gpu::GpuQueue> take_queue() {
    if (idle_queues_.empty()) return gpu_->make_queue();
    std::unique_ptr<gpu::GpuQueue> queue = std::move(idle_queues_.front());
    idle_queues_.pop_front();
    return queue;
  }

  // In few sizes, so that most can be used again.
  SharedBuffer take_buffer(size_t words) { return pool_.take(std::bit_ceil(std::max<size_t>(words, 1024))); }

  SharedBuffer upload(std::span<const u32> words) {
    SharedBuffer buffer = take_buffer(words.size());
    if (!words.empty()) gpu_->write(*buffer, words);
    return buffer;
  }

  SharedBuffer upload_once(const std::shared_ptr<const Words>& source) {
    tables_.remove_if([](const Table& table) { return table.source.expired(); });
    const auto known = std::ranges::find(tables_, source, [](const Table& table) { return table.source.lock(); });
    if (known != tables_.end())
      tables_.splice(tables_.begin(), tables_, known);
    else
      tables_.push_front({source, upload(*source)});
    if (tables_.size() > 256) tables_.pop_back();
    return tables_.front().buffer;
  }

  // Long spans spread the cost of a row over many cells, but a launch needs many waves of blocks to end evenly.
  u32 choose_span(const GpuKernel& kernel, u32 row_groups, u32 columns) const {
    const u32 waves = overlaps_ ? 6 : 30;
    const u32 resident = kernel.function->resident_threads != 0 ? kernel.function->resident_threads : 1024;
    const u32 wanted = waves * info().compute_units * (info().is_gpu ? std::max(1u, resident / kernel.threads) : 1);
    const u32 tile = kernel.shape.tile_columns;
    const bool is_small = info().is_gpu && u64(row_groups) * divide_up(columns, tile) < info().compute_units;
    return round_up(divide_up(columns, divide_up(wanted, row_groups)), is_small ? std::min(tile, 32u) : tile);
  }

  Outcome read_output(const gpu::GpuBuffer& out) {
    auto words = words_of(codegen::OutputHeader{});
    gpu_->read(out, 0, words);
    const auto header = std::bit_cast<codegen::OutputHeader>(words);
    Outcome outcome;
    outcome.cells = header.cells;
    outcome.overflowed = header.overflowed != 0;
    Words reports(report_words * std::min(header.reports, codegen::report_capacity));
    if (!reports.empty()) gpu_->read(out, header_words, reports);
    for (size_t i = 0; i < reports.size(); i += report_words)
      outcome.reports.push_back({reports[i], reports[i + 1], reports[i + 2]});
    return outcome;
  }

  std::unique_ptr<gpu::Gpu> gpu_;
  gpu::GpuLimits limits_;
  gpu::BufferPool pool_{*gpu_};
  std::list<Table> tables_;  // that are on the card, the last used first
  std::unique_ptr<gpu::GpuQueue> ordered_queue_;
  std::deque<std::unique_ptr<gpu::GpuQueue>> idle_queues_;
  std::deque<Slot> slots_;
  gpu::TimedStream stream_;
  bool overlaps_ = true;
};

}  // namespace

std::unique_ptr<Device> make_gpu_device(std::unique_ptr<gpu::Gpu> gpu) {
  return std::make_unique<GpuDevice>(std::move(gpu));
}

}  // namespace quern::device
