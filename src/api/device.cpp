// Devices and their memory.
#include <algorithm>
#include <cstring>
#include <mutex>

#include "api/handles.h"
#include "base/clock.h"
#include "base/text.h"
#include "device/discovery.h"
#include "gpu/sensors.h"

namespace quern::detail {
namespace {

gpu::DeviceInfo first_with_a_driver(std::string_view id, const std::set<std::string>& failed) {
  std::vector<gpu::DeviceInfo> chosen = device::choose_devices(id, failed).devices;
  std::erase_if(chosen, [](const gpu::DeviceInfo& one) { return one.id == "cpu"; });
  if (!chosen.empty()) return chosen.front();
  constexpr const char* remedy = "for a processor, install PoCL (pocl-opencl-icd) and use the device opencl";
  if (!id.empty()) throw Error("your own kernels need CUDA or OpenCL; {}", remedy);
  try {
    return device::choose_devices("opencl").devices.front();
  } catch (const Error&) {
    throw Error("there is no CUDA or OpenCL device; {}", remedy);
  }
}

std::unique_ptr<device::Device> open_first_that_works(std::string_view id) {
  for (std::set<std::string> failed;;) {
    const gpu::DeviceInfo info = first_with_a_driver(id, failed);
    try {
      std::unique_ptr<device::Device> opened = device::open_device(info);
      if (id.empty()) device::try_kernel(*opened);
      return opened;
    } catch (const DeviceError&) {
      if (!id.empty() || !failed.insert(info.id).second) throw;
    }
  }
}

size_t bytes_of(size_t size, ElementType type, u64 limit, std::string_view whose) {
  if (size > limit / type.bytes)
    throw Error("{} elements of {} bytes are more than the {} of {}", size, type.bytes, describe_bytes(double(limit)),
                whose);
  return size * type.bytes;
}

v1::DeviceList describe(const device::Inventory& inventory) {
  v1::DeviceList list{.notes = inventory.notes};
  for (const gpu::DeviceInfo& one : inventory.devices)
    list.devices.push_back(
        {one.id, one.name, one.pci_address, one.is_gpu, one.has_watchdog, one.compute_units, one.memory_bytes});
  return list;
}

}  // namespace

bool sleep_until_finished(const gpu::GpuEvent& event, double max_seconds) {
  Clock clock;
  for (const double start = clock.now(); !event.finished();) {
    const double now = clock.now();
    if (now - start > max_seconds) return false;
    clock.sleep_until(now + std::clamp((now - start) / 16, 5e-5, 5e-3));
  }
  return true;
}

void check_range(size_t first, size_t count, size_t size) {
  if (first > size || count > size - first)
    throw Error("{} elements from {} on go beyond the end of an array of {}", count, first, size);
}

OpenDevice::OpenDevice(std::string_view id)
    : device(open_first_that_works(id)),
      gpu(dynamic_cast<gpu::GeneralGpu&>(*device->gpu())),
      transfers(gpu.make_general_queue()) {}

void OpenDevice::finish_queues() {
  if (is_hung) throw Error("device {} has hung", gpu.info().id);
  for (OpenQueue* queue : queues) queue->finish();
}

void OpenDevice::transfer(const std::function<void(gpu::GeneralQueue&)>& copies) {
  finish_queues();
  copies(*transfers);
  sleep_until_finished(*transfers->mark());
}

// On a hung device, freeing would wait for ever.
void OpenDevice::release(std::shared_ptr<void> thing) noexcept {
  static auto& abandoned = *new std::vector<std::shared_ptr<void>>;
  static std::mutex mutex;
  try {
    finish_queues();
  } catch (const Error&) {
    const std::lock_guard lock(mutex);
    if (is_hung) abandoned.insert(abandoned.end(), {std::move(thing), device});
  }
}

}  // namespace quern::detail

namespace quern::v1 {

DeviceList list_devices(bool tries) {
  return detail::describe(detail::at_boundary(tries ? device::list_working_devices : device::list_devices));
}

DeviceList choose_devices(std::string_view list) {
  return detail::describe(detail::at_boundary([&] { return device::choose_devices(list); }));
}

Device::Device(std::string_view id)
    : inner_(detail::at_boundary([&] { return std::make_shared<detail::OpenDevice>(id); })) {}

std::string Device::id() const { return inner_->gpu.info().id; }
std::string Device::name() const { return inner_->gpu.info().name; }
bool Device::is_gpu() const { return inner_->gpu.info().is_gpu; }
unsigned Device::compute_units() const { return inner_->gpu.info().compute_units; }
std::uint64_t Device::memory_bytes() const { return inner_->gpu.info().memory_bytes; }

AnyBuffer::AnyBuffer(const Device& device, size_t size, detail::ElementType type) {
  detail::at_boundary([&] {
    const auto& owner = detail::Access::inner(device);
    const size_t bytes = detail::bytes_of(size, type, device.memory_bytes(), device.id());
    const size_t words = std::max<size_t>(divide_up<size_t>(bytes, 4), 1);
    inner_ = std::make_shared<detail::DeviceMemory>(owner, owner->gpu.allocate(words));
    inner_->size = size;
    inner_->type = type;
    owner->transfer([&](gpu::GeneralQueue& queue) { queue.clear(*inner_->thing, words); });
  });
}

size_t AnyBuffer::size() const { return inner_->size; }

void AnyBuffer::write_elements(const void* from, size_t count, size_t first) const {
  detail::check_range(first, count, size());
  const size_t each = inner_->type.bytes;
  const auto copy = [&](gpu::GeneralQueue& queue) { queue.upload(*inner_->thing, first * each, from, count * each); };
  if (count != 0) detail::at_boundary([&] { inner_->device->transfer(copy); });
}

void AnyBuffer::read_elements(void* to, size_t count, size_t first) const {
  detail::check_range(first, count, size());
  const size_t each = inner_->type.bytes;
  const auto copy = [&](gpu::GeneralQueue& queue) { queue.download(to, *inner_->thing, first * each, count * each); };
  if (count != 0) detail::at_boundary([&] { inner_->device->transfer(copy); });
}

AnyPinned::AnyPinned(const Device& device, size_t size, detail::ElementType type) : size_(size) {
  detail::at_boundary([&] {
    const auto& owner = detail::Access::inner(device);
    const size_t bytes = detail::bytes_of(size, type, gpu::host_memory_bytes(), "the host");
    inner_ = std::make_shared<detail::HostMemory>(owner, owner->gpu.pin(std::max<size_t>(bytes, 1)));
    inner_->element_bytes = type.bytes;
    start_ = std::memset(inner_->thing->start, 0, bytes);
  });
}

void AnyPinned::narrow(size_t first, size_t count) {
  detail::check_range(first, count, size_);
  start_ = static_cast<char*>(start_) + first * inner_->element_bytes;
  size_ = count;
}

}  // namespace quern::v1
