// The little that we ask of a GPU's driver. CUDA and OpenCL each provide it.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "gpu/device_info.h"

namespace quern::gpu {

enum class Dialect { cuda, opencl, opencl_nvidia };

// Of every kernel that is ours.
constexpr const char* kernel_name = "quern";

// A driver that takes longer to build and try a kernel has hung.
constexpr double max_seconds_to_compile = 900;

struct GpuLimits {
  Dialect dialect = Dialect::opencl;
  u32 threads_per_block = 0;
  u32 shared_bytes = 0;      // a block
  u32 argument_bytes = 0;    // a kernel
  u32 max_shared_bytes = 0;  // a block that asks for them in its KernelNeeds
  bool has_doubles = false;
  bool starts_early = false;  // whether a kernel can
  u32 generation = 0;         // of an NVIDIA card: the major number of its compute capability
};

// What a kernel that is written by hand asks of its launches.
struct KernelNeeds {
  u32 shared_bytes = 0;  // in CUDA, the size of its `extern __shared__` array
  // It may start before the kernel ahead of it has ended, and itself waits with griddepcontrol.
  bool starts_early = false;
};

struct GpuBuffer {
  virtual ~GpuBuffer() = default;
};

struct GpuFunction {
  virtual ~GpuFunction() = default;

  u32 threads_per_block = 0;  // the most that its registers allow
  u32 spilled_bytes = 0;
  u32 registers = 0;         // 0 if unknown, as are the next two
  u32 resident_threads = 0;  // on one compute unit
  double occupancy = 0;
};

// The end of some queued work.
class GpuEvent {
 public:
  virtual ~GpuEvent() = default;
  virtual bool finished() const = 0;
  virtual double seconds_since(const GpuEvent& other) const = 0;  // both must have finished
};

// Runs its commands in order, and beside those of other queues.
class GpuQueue {
 public:
  virtual ~GpuQueue() = default;
  // The kernel takes a struct of `arguments` by value, and then the buffers.
  virtual void launch(const GpuFunction& function, u32 blocks, u32 threads, std::span<const u32> arguments,
                      std::span<const GpuBuffer* const> buffers) = 0;
  virtual void copy(GpuBuffer& to, const GpuBuffer& from, size_t words) = 0;
  virtual std::unique_ptr<GpuEvent> mark() = 0;
  // Turns what `launches` would queue into a function that queues it, with less work for the host if that can be.
  // `launches` may only launch.
  virtual std::function<void()> record(std::function<void()> launches) { return launches; }
};

class Gpu {
 public:
  virtual ~Gpu() = default;

  virtual const DeviceInfo& info() const = 0;
  virtual GpuLimits limits() const = 0;
  // A guess, if the driver does not tell.
  virtual u64 free_bytes() const { return info().memory_bytes / 4 * 3; }

  virtual std::unique_ptr<GpuFunction> build(const std::string& source) = 0;
  virtual std::unique_ptr<GpuFunction> build_for(const std::string& source, KernelNeeds /*needs*/) {
    return build(source);
  }
  virtual std::unique_ptr<GpuQueue> make_queue() = 0;
  virtual std::unique_ptr<GpuBuffer> allocate(size_t words) = 0;
  // These return when done, without waiting for any queue. No queued command may be using the buffer.
  // Any thread may call them.
  virtual void write(GpuBuffer& to, std::span<const u32> words) = 0;
  virtual void read(const GpuBuffer& from, size_t first_word, std::span<u32> words) = 0;
};

// These throw an Error that says why, if there is no usable driver.
std::vector<DeviceInfo> list_cuda();
std::vector<DeviceInfo> list_opencl();
std::unique_ptr<Gpu> open_cuda(size_t index);
std::unique_ptr<Gpu> open_opencl(size_t index);

}  // namespace quern::gpu
