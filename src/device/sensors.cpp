#include "device/sensors.h"

#include <algorithm>
#include <charconv>

#include "support/files.h"
#include "support/shared_library.h"
#include "support/text.h"

namespace quern {
namespace {

Path sysfs() { return environment("QUERN_SYSFS").empty() ? "/sys" : environment("QUERN_SYSFS"); }

std::vector<Path> entries_of(const Path& folder) {
  std::error_code absent;
  return {std::filesystem::directory_iterator(folder, absent), std::filesystem::directory_iterator()};
}

std::string read_attribute(const Path& path) {
  try {
    return std::string(trim_spaces(read_file(path)));
  } catch (const Error&) {
    return "";
  }
}

std::optional<double> read_number(const Path& path, double unit) {
  const std::string text = read_attribute(path);
  long value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc()) return std::nullopt;
  return double(value) * unit;
}

Sensor hwmon_sensor(const DeviceInfo& device) {
  std::vector<Path> monitors;
  if (!device.pci_address.empty()) monitors = entries_of(sysfs() / "bus/pci/devices" / device.pci_address / "hwmon");
  if (!device.is_gpu) {
    for (const Path& monitor : entries_of(sysfs() / "class/hwmon")) {
      const std::string name = read_attribute(monitor / "name");
      if (name == "coretemp" || name == "k10temp" || name == "zenpower" || name == "cpu_thermal")
        monitors.push_back(monitor);
    }
  }
  return [monitors] {
    Reading reading;
    for (const Path& monitor : monitors) {
      // Intel's cards have no first temperature.
      auto celsius = read_number(monitor / "temp1_input", 1e-3);
      if (!celsius) celsius = read_number(monitor / "temp2_input", 1e-3);
      reading.celsius = std::max(reading.celsius, celsius);
      for (const char* power : {"power1_average", "power1_input"})
        if (!reading.watts) reading.watts = read_number(monitor / power, 1e-6);
    }
    return reading;
  };
}

Sensor nvml_sensor(const std::string& pci_address) {
  const SharedLibrary nvml({"libnvidia-ml.so.1"});
  void* card = nullptr;
  if (nvml.function<int()>("nvmlInit_v2")() != 0 ||
      nvml.function<int(const char*, void**)>("nvmlDeviceGetHandleByPciBusId_v2")(pci_address.c_str(), &card) != 0)
    throw Error("NVML does not know this card");
  auto* temperature = nvml.function<int(void*, int, unsigned*)>("nvmlDeviceGetTemperature");
  auto* power = nvml.function<int(void*, unsigned*)>("nvmlDeviceGetPowerUsage");
  return [=] {
    Reading reading;
    unsigned value = 0;
    if (temperature(card, 0, &value) == 0) reading.celsius = value;
    if (power(card, &value) == 0) reading.watts = value / 1000.0;
    return reading;
  };
}

Sensor find_sensor(const DeviceInfo& device) {
  try {
    if (!device.pci_address.empty()) return nvml_sensor(device.pci_address);
  } catch (const Error&) {
    // Another vendor's card.
  }
  return hwmon_sensor(device);
}

}  // namespace

Sensor sensor_of(const DeviceInfo& device) {
  return [device, found = Sensor()]() mutable {
    if (!found) found = find_sensor(device);
    return found();
  };
}

bool drives_a_display(const std::string& pci_address) {
  for (const Path& card : entries_of(sysfs() / "bus/pci/devices" / pci_address / "drm"))
    for (const Path& connector : entries_of(card))
      if (read_attribute(connector / "status") == "connected") return true;
  return false;
}

}  // namespace quern
