// What users' own kernels ask of a driver, beyond what ours do. Sizes are in bytes.
#pragma once

#include <array>

#include "gpu/gpu.h"

namespace quern::gpu {

using Extent3 = std::array<u32, 3>;

// A buffer, or else the bytes of a number.
struct GpuArgument {
  const GpuBuffer* buffer = nullptr;
  std::string_view value{};
};

// Host memory that the card can reach by itself.
struct PinnedBytes {
  virtual ~PinnedBytes() = default;

  void* start = nullptr;
};

// Copies take no empty ranges, and may wait unless the host's memory is pinned.
class GeneralQueue : public GpuQueue {
 public:
  virtual void launch_grid(const GpuFunction& function, Extent3 blocks, Extent3 threads,
                           std::span<const GpuArgument> arguments) = 0;
  virtual void upload(GpuBuffer& to, size_t offset, const void* from, size_t bytes) = 0;
  virtual void download(void* to, const GpuBuffer& from, size_t offset, size_t bytes) = 0;
  virtual void clear(GpuBuffer& buffer, size_t words) = 0;
  virtual void start_after(const GpuEvent& event) = 0;
};

// What open_cuda and open_opencl give.
class GeneralGpu : public Gpu {
 public:
  virtual std::unique_ptr<GpuFunction> build_named(const std::string& source, const char* name, KernelNeeds needs) = 0;
  virtual std::unique_ptr<GeneralQueue> make_general_queue() = 0;
  virtual std::unique_ptr<PinnedBytes> pin(size_t bytes) = 0;

  std::unique_ptr<GpuFunction> build(const std::string& source) final { return build_for(source, {}); }
  std::unique_ptr<GpuFunction> build_for(const std::string& source, KernelNeeds needs) final {
    return build_named(source, kernel_name, needs);
  }
  std::unique_ptr<GpuQueue> make_queue() final { return make_general_queue(); }
};

}  // namespace quern::gpu
