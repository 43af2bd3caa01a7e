#include "runner/open_devices.h"

#include <algorithm>
#include <mutex>

#include "base/error.h"
#include "base/executor.h"
#include "device/discovery.h"

namespace quern::runner {
namespace {

class DeviceChoice : public std::enable_shared_from_this<DeviceChoice> {
 public:
  explicit DeviceChoice(std::string_view list) : list_(list) {}

  // Opens what is chosen now, and was not `before`.
  std::vector<MonitoredDevice> open_new(const device::Inventory& before, const Warn& warn) {
    const device::Inventory now = device::choose_devices(list_, failed_);
    for (const std::string& note : now.notes)
      if (std::ranges::count(before.notes, note) == 0) warn(note);
    std::vector<MonitoredDevice> opened;
    for (const gpu::DeviceInfo& info : now.devices) {
      if (has(before, info.id)) continue;
      try {
        opened.push_back(open(info));
      } catch (const DeviceError& error) {
        const std::string problem = fmt::format("device {} cannot be opened: {}", info.id, error.what());
        if (has(device::choose_devices(list_, {info.id}), info.id)) throw Error("{}", problem);  // it was named
        warn(problem);
        std::ranges::move(replace(info.id, warn), std::back_inserter(opened));
      }
    }
    return opened;
  }

 private:
  static bool has(const device::Inventory& chosen, const std::string& id) {
    return std::ranges::count(chosen.devices, id, &gpu::DeviceInfo::id) != 0;
  }

  MonitoredDevice open(const gpu::DeviceInfo& info) {
    // Closing a device takes as long as it hangs.
    const auto close = [](device::Device* device) { Executor::release(std::unique_ptr<device::Device>(device)); };
    return {{device::open_device(info).release(), close},
            sensor_of(info),
            [choice = shared_from_this(), id = info.id](const Warn& warn) { return choice->replace(id, warn); }};
  }

  std::vector<MonitoredDevice> replace(const std::string& id, const Warn& warn) {
    const std::lock_guard lock(mutex_);
    failed_.erase(id);  // it may have failed an earlier job too
    const device::Inventory before = device::choose_devices(list_, failed_);
    failed_.insert(id);
    return open_new(before, warn);
  }

  std::string list_;
  std::recursive_mutex mutex_;
  std::set<std::string> failed_;
};

}  // namespace

std::vector<MonitoredDevice> open_devices(std::string_view list, const Warn& warn) {
  return std::make_shared<DeviceChoice>(list)->open_new({}, warn);
}

}  // namespace quern::runner
