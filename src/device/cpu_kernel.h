// A kernel that one thread runs on a piece of a launch: machine code, or the interpreter where we emit none.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <span>

#include "codegen/machine_code.h"
#include "device/launch.h"
#include "ir/native.h"

namespace quern::device {

// Its pages are zero, and are taken only when they are first used.
struct CpuState : State {
  CpuState(u32 row_count, u32 words_each);
  CpuState(const CpuState&) = delete;
  CpuState& operator=(const CpuState&) = delete;
  ~CpuState() override;

  // Empty for none.
  static std::span<u32> words_of(const std::shared_ptr<State>& state);

 private:
  void* pages_;
};

// A launch, as the threads that work on it share it.
class CpuLaunch {
 public:
  explicit CpuLaunch(Launch launch);

  const Launch& launch() const { return launch_; }
  const Words& arguments() const { return arguments_; }
  u32& state(size_t word, u32 row) { return state_[word * launch_.state->rows + (row - launch_.area.first_row)]; }
  u32& state(size_t word, u32 row, u32 column) {
    return state(word, row + launch_.first_state_row + (column - launch_.area.first_column) * launch_.area.rows);
  }

  u32 bound() const { return bound_.load(std::memory_order_relaxed); }
  void report(const Report& report);  // ignored unless its score is below the bound
  Outcome& outcome() { return outcome_; }

 private:
  Launch launch_;
  Words arguments_;
  std::span<u32> state_;
  std::atomic<u32> bound_;
  std::mutex mutex_;
  Outcome outcome_;
};

struct CpuKernel : Kernel {
  using Kernel::Kernel;

  virtual void run(CpuLaunch& launch, const Rectangle& piece) const = 0;
};

struct MachineCall {
  size_t function;
  std::span<u32> frame;
  std::span<const u32> uniforms, columns;
  ir::TableViews tables;
  u32 count;
};

// Makes machine code callable. Tests use a loader that runs it under an emulator.
using Executable = std::function<u32(const MachineCall&)>;
using Loader = std::function<Executable(const Bytes& code)>;
Executable load_here(const Bytes& code);

std::shared_ptr<CpuKernel> compile_for_cpu(const ir::Program& program, codegen::Isa isa, const Loader& loader);
std::shared_ptr<CpuKernel> compile_for_interpreter(const ir::Program& program);
std::shared_ptr<CpuKernel> wrap_native(const ir::Program& program);

}  // namespace quern::device
