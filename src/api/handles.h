// What the handles of quern/device.h point to.
#pragma once

#include <set>

#include "api/boundary.h"
#include "api/signature.h"
#include "device/device.h"
#include "gpu/general_gpu.h"

namespace quern::detail {

// Whether it finished in time. Drivers' own waits keep a core spinning.
bool sleep_until_finished(const gpu::GpuEvent& event, double max_seconds = 1e99);

struct OpenDevice {
  explicit OpenDevice(std::string_view id);

  void finish_queues();
  // Runs copies of its own, after all queues, and waits for them.
  void transfer(const std::function<void(gpu::GeneralQueue&)>& copies);
  // Frees a thing that queued commands may be using.
  void release(std::shared_ptr<void> thing) noexcept;

  std::shared_ptr<device::Device> device;
  gpu::GeneralGpu& gpu;
  std::unique_ptr<gpu::GeneralQueue> transfers;
  std::set<OpenQueue*> queues;
  bool is_hung = false;
};

template <class Thing>
struct OnDevice {
  OnDevice(std::shared_ptr<OpenDevice> owner, std::unique_ptr<Thing> made)
      : device(std::move(owner)), thing(std::move(made)) {}
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice() { device->release(std::move(thing)); }

  std::shared_ptr<OpenDevice> device;
  std::shared_ptr<Thing> thing;
};

struct DeviceMemory : OnDevice<gpu::GpuBuffer> {
  using OnDevice::OnDevice;

  size_t bytes() const { return size * type.bytes; }
  size_t words() const { return divide_up<size_t>(bytes(), 4); }

  size_t size = 0;
  ElementType type{};
};

struct HostMemory : OnDevice<gpu::PinnedBytes> {
  using OnDevice::OnDevice;

  size_t element_bytes = 0;
};

struct BuiltKernel : OnDevice<gpu::GpuFunction> {
  using OnDevice::OnDevice;

  Signature signature;
  gpu::Extent3 block{};
  Bytes fingerprint;  // of what the user wrote, so the same on every device and in every release
};

struct Mark {
  std::shared_ptr<OpenDevice> device;
  std::unique_ptr<gpu::GpuEvent> event;
};

// Something that a queue is given.
struct Operation {
  std::string_view name;
  const BuiltKernel* kernel;                             // null for a copy
  std::span<const DeviceMemory*const> buffers, written;  // a null among the second is the host's memory
  std::string_view values;                               // all else that goes in
  std::function<void()> enqueue;
};

struct OpenQueue : OnDevice<gpu::GeneralQueue> {
  explicit OpenQueue(const std::shared_ptr<OpenDevice>& owner);
  ~OpenQueue();

  void take(const Operation& operation);
  void finish();

  // If set, it is given each operation in place of the driver.
  std::function<void(const Operation&)> watcher;
  bool is_busy = false;
};

// Throws unless `count` elements from `first` on lie within `size`.
void check_range(size_t first, size_t count, size_t size);

}  // namespace quern::detail
