// Runs programs on any Gpu: fits the kernel's shape to the card, and gives each launch in flight its own queue.
#include <algorithm>
#include <bit>
#include <deque>

#include "base/error.h"
#include "codegen/gpu_source.h"
#include "device/gpu_device.h"
#include "device/launch.h"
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
  std::unique_ptr<gpu::GpuBuffer> buffer;
};

// A buffer that grows to what is asked of it.
class Scratch {
 public:
  static size_t size_for(size_t words) { return std::bit_ceil(std::max<size_t>(words, 1024)); }
  size_t size() const { return words_; }

  gpu::GpuBuffer& reserve(gpu::Gpu& gpu, size_t words) {
    if (!buffer_ || words > words_) {
      buffer_.reset();
      words_ = size_for(words);
      buffer_ = gpu.allocate(words_);
    }
    return *buffer_;
  }

  gpu::GpuBuffer& fill(gpu::Gpu& gpu, std::span<const u32> words) {
    gpu::GpuBuffer& buffer = reserve(gpu, words.size());
    if (!words.empty()) gpu.write(buffer, words);
    return buffer;
  }

 private:
  std::unique_ptr<gpu::GpuBuffer> buffer_;
  size_t words_ = 0;
};

// The tables that are on the card. Freeing a buffer waits for every launch, so buffers are used again instead.
class Uploads {
 public:
  struct Upload {
    std::weak_ptr<const Words> source;
    Scratch buffer;
  };

  // The buffer keeps its contents while the caller holds it.
  std::shared_ptr<Upload> of(gpu::Gpu& gpu, const std::shared_ptr<const Words>& table) {
    std::shared_ptr<Upload> spare;
    for (const auto& upload : all_) {
      if (upload->source.lock() == table) return upload;
      const bool is_free = upload.use_count() == 1 && (upload->source.expired() || (all_.size() > 256 && !spare));
      if (is_free && upload->buffer.size() == Scratch::size_for(table->size())) spare = upload;
    }
    if (!spare) spare = all_.emplace_back(std::make_shared<Upload>());
    spare->buffer.fill(gpu, *table);
    spare->source = table;
    return spare;
  }

 private:
  std::vector<std::shared_ptr<Upload>> all_;
};

class GpuDevice final : public Device {
 public:
  explicit GpuDevice(std::unique_ptr<gpu::Gpu> gpu) : gpu_(std::move(gpu)), limits_(gpu_->limits()) {}

  const gpu::DeviceInfo& info() const override { return gpu_->info(); }
  gpu::Gpu* gpu() override { return gpu_.get(); }

  std::shared_ptr<const Kernel> compile(const ir::Program& program) override {
    const bool nvidia = limits_.dialect != gpu::Dialect::opencl;
    const ir::Target target{.multiply_pipe = nvidia};
    const u32 tile_bytes = std::min(limits_.shared_bytes, 24u << 10);  // leaves room for four blocks on a compute unit
    auto kernel = std::make_shared<GpuKernel>(
        stage(optimize(program, target), {.row_words = 96, .column_words = tile_bytes / 64}));
    const ir::Staged& staged = kernel->staged;

    codegen::KernelShape& shape = kernel->shape;
    shape.tile_columns = std::bit_floor(u32(tile_bytes / std::max<size_t>(codegen::tile_bytes_per_column(staged), 96)));
    const size_t room = (std::min(limits_.argument_bytes, 4096u) - sizeof(codegen::LaunchHeader)) / 4 - 16;
    shape.direct_arguments = u32(std::min(room, staged.exported_words(ir::Stage::job)));
    // A thread's own memory is written through to the second-level cache, which then limits the rate.
    const size_t scratch_bytes =
        program.prologue ? size_t(4) * codegen::largest_block * (program.prologue->scratch_words | 1) : 0;
    shape.shares_scratch = scratch_bytes + shape.tile_columns * codegen::tile_bytes_per_column(staged) <=
                           std::min(limits_.shared_bytes, 40u << 10);
    // Rows of one thread share each load from the tile. On an H100 two gain 6% over one, and four 3% more
    // in the shortest kernels.
    const size_t row_words = staged.exported_words(ir::Stage::row),
                 cell_nodes = count_nodes(staged[ir::Stage::cell].code);
    const bool shares = nvidia && !program.prologue && !staged[ir::Stage::column].exports.empty() && cell_nodes < 2000;
    for (shape.rows_per_thread = !shares || row_words > 48             ? 1
                                 : cell_nodes < 400 && row_words <= 16 ? 4
                                                                       : 2;
         ; shape.rows_per_thread /= 2) {
      kernel->function = gpu_->build(print_kernel(staged, shape, limits_.dialect));
      if (shape.rows_per_thread == 1 || kernel->function->spilled_bytes == 0) break;
    }
    const gpu::GpuFunction& function = *kernel->function;
    const u32 wanted = info().is_gpu ? codegen::largest_block : 32;  // a CPU runs a block on one core
    kernel->threads = std::bit_floor(std::min({wanted, limits_.threads_per_block, function.threads_per_block}));
    if (kernel->threads == 0) throw DeviceError("it has too few registers for this kernel");
    kernel->rows_at_once = kernel->threads * shape.rows_per_thread;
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
    if (!ordered_queue_) ordered_queue_ = gpu_->make_queue();
    if (idle_.empty()) idle_.emplace_back().queue = gpu_->make_queue();
    Slot& slot = flying_.emplace_back(std::move(idle_.front()));
    idle_.pop_front();

    const u32 row_groups = divide_up(area.rows, kernel.rows_at_once);
    const u32 span = choose_span(kernel, row_groups, area.columns);
    const auto header = words_of(codegen::LaunchHeader{area.first_row, area.rows, area.first_column, area.columns, span,
                                                       launch.bound, launch.improving ? 1 + u32(launch.keeps_ties) : 0,
                                                       state != nullptr ? state->rows : 0, launch.first_state_row});
    Words arguments = job_arguments(kernel.staged, launch.inputs, launch.table_views());
    const gpu::GpuBuffer& others = slot.others.fill(*gpu_, std::span(arguments).subspan(kernel.shape.direct_arguments));
    arguments.resize(kernel.shape.direct_arguments + 1);
    arguments.insert(arguments.begin(), header.begin(), header.end());

    gpu::GpuBuffer& out = slot.out.reserve(*gpu_, header_words + report_words * codegen::report_capacity);
    gpu_->write(out, words_of(codegen::OutputHeader{.best = launch.bound}));

    std::vector<const gpu::GpuBuffer*> buffers = {state != nullptr ? state->buffer.get() : &out, &out, &others};
    for (const auto& table : launch.tables)
      buffers.push_back(table ? &slot.tables.emplace_back(uploads_.of(*gpu_, table))->buffer.reserve(*gpu_, 0)
                              : &others);

    gpu::GpuQueue& queue = state != nullptr || !overlaps_ ? *ordered_queue_ : *slot.queue;
    slot.start = queue.mark();
    queue.launch(*kernel.function, row_groups * divide_up(area.columns, span), kernel.threads, arguments, buffers);
    if (state != nullptr && launch.snapshot)
      queue.copy(slot.snapshot.reserve(*gpu_, state->size()), *state->buffer, state->size());
    slot.end = queue.mark();
    slot.launch = std::move(launch);
  }

  std::optional<Outcome> poll() override {
    if (flying_.empty() || !flying_.front().end->finished()) return std::nullopt;
    Slot& slot = flying_.front();
    Outcome outcome = read_output(slot.out.reserve(*gpu_, 0));
    if (slot.launch.snapshot) {
      outcome.snapshot.resize(slot.launch.state->size());
      gpu_->read(slot.snapshot.reserve(*gpu_, 0), 0, outcome.snapshot);
    }
    // Drivers give short differences precisely, so the clock is their running sum.
    clock_ += slot.end->seconds_since(last_end_ ? *last_end_ : *slot.start);
    outcome.end = clock_;
    outcome.start = clock_ - slot.end->seconds_since(*slot.start);
    last_end_ = std::move(slot.end);
    slot.launch = {};
    slot.tables.clear();
    idle_.push_back(std::move(slot));
    flying_.pop_front();
    return outcome;
  }

 private:
  struct Slot {
    std::unique_ptr<gpu::GpuQueue> queue;
    std::unique_ptr<gpu::GpuEvent> start, end;
    Scratch out, others, snapshot;
    std::vector<std::shared_ptr<Uploads::Upload>> tables;
    Launch launch;  // keeps the kernel and the state alive
  };

  // Long spans spread the cost of a row over many cells, but a launch needs many waves of blocks to end evenly.
  u32 choose_span(const GpuKernel& kernel, u32 row_groups, u32 columns) const {
    const u32 waves = overlaps_ ? 6 : 30;
    const u32 resident = kernel.function->resident_threads != 0 ? kernel.function->resident_threads : 1024;
    const u32 wanted = waves * info().compute_units * (info().is_gpu ? std::max(1u, resident / kernel.threads) : 1);
    const u32 tile = kernel.shape.tile_columns;
    return round_up(divide_up(columns, divide_up(wanted, row_groups)), tile);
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
  std::unique_ptr<gpu::GpuQueue> ordered_queue_;
  Uploads uploads_;
  std::deque<Slot> idle_, flying_;
  std::unique_ptr<gpu::GpuEvent> last_end_;
  double clock_ = 0;
  bool overlaps_ = true;
};

}  // namespace

std::unique_ptr<Device> make_gpu_device(std::unique_ptr<gpu::Gpu> gpu) {
  return std::make_unique<GpuDevice>(std::move(gpu));
}

}  // namespace quern::device
