// One interface to CUDA cards, OpenCL devices and the CPU. Nothing here waits for a launch: callers poll.
#pragma once

#include <memory>
#include <optional>

#include "gpu/gpu.h"

namespace quern::ir {
struct Program;
}

namespace quern::device {

// They are in device/launch.h, so that code which only holds a device knows nothing of the IR.
struct Kernel;
struct State;
struct Launch;
struct Outcome;

// Failures are DeviceErrors.
class Device {
 public:
  virtual ~Device() = default;

  virtual const gpu::DeviceInfo& info() const = 0;
  // Its driver, for kernels that are written by hand. The CPU has none.
  virtual gpu::Gpu* gpu() { return nullptr; }
  // May take seconds, and may be called from another thread while launches run.
  virtual std::shared_ptr<const Kernel> compile(const ir::Program& program) = 0;
  // `contents` is empty, or the whole state.
  virtual std::shared_ptr<State> make_state(u32 rows, u32 words_per_row, const Words& contents) = 0;

  // Launches overlap at their ends, which keeps a card full. While another process shares the card they overtake
  // each other instead, and it is better to run them one by one.
  virtual void set_overlap(bool /*allowed*/) {}

  virtual void submit(Launch launch) = 0;
  // The outcome of the oldest launch, if that has finished.
  virtual std::optional<Outcome> poll() = 0;
};

}  // namespace quern::device
