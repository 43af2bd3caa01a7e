// What the system says about a device: NVML for NVIDIA's cards, and Linux's sysfs for the rest.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "device/device.h"

namespace quern {

struct Reading {
  std::optional<double> celsius, watts;
};

using Sensor = std::function<Reading()>;

// Looks for the device's sensors when it is first read. With none, its readings are empty.
Sensor sensor_of(const DeviceInfo& device);

bool drives_a_display(const std::string& pci_address);

}  // namespace quern
