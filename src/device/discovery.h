// Finds devices, and reads the list that --device takes.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "device/device.h"

namespace quern::device {

struct Inventory {
  std::vector<gpu::DeviceInfo> devices;
  std::vector<std::string> notes;  // why a kind of device is absent, or was passed over
};

Inventory list_devices();

// `list` is cpu, cuda[:N], opencl[:N] or all, or several with commas. Empty means every GPU, or else the CPU.
// A card that is named twice, even through two drivers, is chosen once.
Inventory choose_devices(std::string_view list);

std::unique_ptr<Device> open_device(const gpu::DeviceInfo& info);

}  // namespace quern::device
