#include "run/equipment.h"

#include "device/discovery.h"
#include "support/error.h"

namespace quern {

std::vector<Equipment> open_devices(std::string_view list, const std::function<void(const std::string&)>& warn) {
  const Inventory chosen = choose_devices(list);
  for (const std::string& note : chosen.notes) warn(note);
  std::vector<Equipment> equipment;
  for (const DeviceInfo& info : chosen.devices) {
    try {
      equipment.push_back({open_device(info), sensor_of(info)});
    } catch (const DeviceError& error) {
      const std::string problem = fmt::format("device {} cannot be opened: {}", info.id, error.what());
      if (equipment.empty() && &info == &chosen.devices.back()) throw Error("{}", problem);
      warn(problem);
    }
  }
  return equipment;
}

}  // namespace quern
