#include "device/cpu.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <thread>

#include "base/error.h"
#include "base/files.h"
#include "base/in_parallel.h"
#include "gpu/sensors.h"

namespace quern::device {
namespace {

constexpr std::array best_first = {codegen::Isa::avx512_popcount, codegen::Isa::avx512, codegen::Isa::avx2,
                                   codegen::Isa::neon};

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// A launch, cut into pieces that threads take one at a time.
struct Task {
  Task(Launch launch, u32 threads) : shared(std::move(launch)), state(CpuState::words_of(shared.launch().state)) {
    const Rectangle& area = shared.launch().area;
    // 512 columns of SHA-1's schedule fit a second-level cache, and make the work on each row negligible.
    column_pieces = divide_up(area.columns, 512u);
    piece_columns = divide_up(area.columns, column_pieces);
    column_pieces = divide_up(area.columns, piece_columns);
    // A native kernel's few rows are better spread over the threads than interleaved.
    const Kernel& kernel = *shared.launch().kernel;
    const u32 together = std::min(kernel.rows_at_once, kernel.rows_to_fill != 0 ? divide_up(area.rows, threads) : ~0u);
    piece_rows = round_up(divide_up(area.rows, divide_up(8 * threads, column_pieces)), together);
    pieces = unfinished = column_pieces * divide_up(area.rows, piece_rows);
  }

  Rectangle piece(u32 index) const {
    const Rectangle& area = shared.launch().area;
    const u32 row = index / column_pieces * piece_rows, column = index % column_pieces * piece_columns;
    return {area.first_row + row, std::min(piece_rows, area.rows - row), area.first_column + column,
            std::min(piece_columns, area.columns - column)};
  }

  CpuLaunch shared;
  std::span<u32> state;
  u32 piece_rows, piece_columns, column_pieces;
  u32 pieces, taken = 0, unfinished;
  std::exception_ptr failure;
};

class Cpu final : public Device {
 public:
  Cpu(std::optional<codegen::Isa> isa, Loader loader)
      : info_(describe_cpu(isa)), isa_(isa), loader_(std::move(loader)) {
    for (u32 i = 0; i < info_.compute_units; ++i)
      threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  }

  const gpu::DeviceInfo& info() const override { return info_; }

  std::shared_ptr<const Kernel> compile(const ir::Program& program) override {
    if (!program.native) return isa_ ? compile_for_cpu(program, *isa_, loader_) : compile_for_interpreter(program);
    const std::shared_ptr<CpuKernel> kernel = wrap_native(program);
    kernel->rows_to_fill = info_.compute_units * kernel->rows_at_once;
    return kernel;
  }

  std::shared_ptr<State> make_state(u32 rows, u32 words_per_row, const Words& contents) override {
    std::shared_ptr<State> state = std::make_shared<CpuState>(rows, words_per_row);
    std::copy_n(contents.begin(), std::min(contents.size(), state->size()), CpuState::words_of(state).begin());
    return state;
  }

  void submit(Launch launch) override {
    auto task = std::make_unique<Task>(std::move(launch), info_.compute_units);
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    changed_.notify_all();
  }

  std::optional<Outcome> poll() override {
    const std::lock_guard lock(mutex_);
    if (tasks_.empty() || tasks_.front()->unfinished != 0) return std::nullopt;
    const std::unique_ptr<Task> task = std::move(tasks_.front());
    tasks_.pop_front();
    if (task->failure) std::rethrow_exception(task->failure);
    return std::move(task->shared.outcome());
  }

 private:
  Task* next_task() const {
    bool earlier_unfinished = false;
    for (const auto& task : tasks_) {
      if (task->taken < task->pieces) return earlier_unfinished && !task->state.empty() ? nullptr : task.get();
      earlier_unfinished |= task->unfinished != 0;
    }
    return nullptr;
  }

  void work(const std::stop_token& stop) {
    // The desktop, and the thread that feeds any GPUs, come first.
    const auto self = id_t(gettid());
    setpriority(PRIO_PROCESS, self, getpriority(PRIO_PROCESS, self) + 5);
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return next_task() != nullptr; }) && !stop.stop_requested()) {
      Task& task = *next_task();
      Outcome& outcome = task.shared.outcome();
      if (task.taken == 0) outcome.start = seconds_now();
      const Rectangle piece = task.piece(task.taken++);
      lock.unlock();
      std::exception_ptr failure;
      try {
        dynamic_cast<const CpuKernel&>(*task.shared.launch().kernel).run(task.shared, piece);
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      if (failure) task.failure = failure;
      outcome.cells += u32(piece.cells());
      if (--task.unfinished != 0) continue;
      outcome.end = seconds_now();
      if (const Launch& launch = task.shared.launch(); launch.snapshot)
        outcome.snapshot.assign(task.state.data(), task.state.data() + launch.snapshot_size());
      changed_.notify_all();
    }
  }

  gpu::DeviceInfo info_;
  std::optional<codegen::Isa> isa_;
  Loader loader_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::unique_ptr<Task>> tasks_;
  std::vector<std::jthread> threads_;  // last, so that they stop first
};

}  // namespace

std::string_view name_of(codegen::Isa isa) {
  constexpr std::array names = {"avx2", "avx512", "avx512-popcount", "neon"};
  return names[size_t(isa)];
}

bool runs_here([[maybe_unused]] codegen::Isa isa) {
#if defined(__x86_64__)
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw");
  return (isa == codegen::Isa::avx2 && __builtin_cpu_supports("avx2")) || (isa == codegen::Isa::avx512 && avx512) ||
         (isa == codegen::Isa::avx512_popcount && avx512 && __builtin_cpu_supports("avx512vpopcntdq"));
#elif defined(__aarch64__)
  return isa == codegen::Isa::neon;
#else
  return false;
#endif
}

std::optional<codegen::Isa> chosen_isa() {
  const std::string asked = environment("QUERN_CPU");
  for (const codegen::Isa isa : best_first) {
    if (runs_here(isa) && (asked.empty() || asked == name_of(isa))) return isa;
    if (asked == name_of(isa)) throw Error("QUERN_CPU asks for {}, which this processor lacks", asked);
  }
  if (asked.empty() || asked == "interpreter") return std::nullopt;
  throw Error("QUERN_CPU is '{}'; use avx2, avx512, avx512-popcount, neon or interpreter", asked);
}

gpu::DeviceInfo describe_cpu(std::optional<codegen::Isa> isa) {
  const u32 cores = usable_cores();
  return {
      .id = "cpu",
      .name = fmt::format("{} {}, {}", cores, cores == 1 ? "thread" : "threads", isa ? name_of(*isa) : "interpreter"),
      .compute_units = cores,
      .memory_bytes = gpu::host_memory_bytes(),
      .specialize_from = u64(cores) << 19};
}

std::unique_ptr<Device> open_cpu(std::optional<codegen::Isa> isa, Loader loader) {
  return std::make_unique<Cpu>(isa, std::move(loader));
}

}  // namespace quern::device
