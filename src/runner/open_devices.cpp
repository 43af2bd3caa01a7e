#include "runner/open_devices.h"

#include "base/error.h"
#include "base/executor.h"
#include "device/discovery.h"

namespace quern::runner {

std::vector<MonitoredDevice> open_devices(std::string_view list, const std::function<void(const std::string&)>& warn) {
  const device::Inventory chosen = device::choose_devices(list);
  for (const std::string& note : chosen.notes) warn(note);
  std::vector<MonitoredDevice> monitored;
  for (const gpu::DeviceInfo& info : chosen.devices) {
    try {
      // Closing a device takes as long as it hangs.
      const auto close = [](device::Device* device) { Executor::release(std::unique_ptr<device::Device>(device)); };
      monitored.push_back({{device::open_device(info).release(), close}, sensor_of(info)});
    } catch (const DeviceError& error) {
      const std::string problem = fmt::format("device {} cannot be opened: {}", info.id, error.what());
      if (monitored.empty() && &info == &chosen.devices.back()) throw Error("{}", problem);
      warn(problem);
    }
  }
  return monitored;
}

}  // namespace quern::runner
