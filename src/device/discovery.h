// Finds devices, and reads the list that --device takes.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "device/device.h"

namespace quern::device {

struct Inventory {
  std::vector<gpu::DeviceInfo> devices;
  std::vector<std::string> notes;  // why a device, or a kind of them, is absent or was passed over
};

// Those with no known problem. It opens none of them.
Inventory list_devices();
// Those of them that also open, and compile and run a kernel.
Inventory list_working_devices();

// `list` is cpu, cuda[:N], opencl[:N] or all, or several with commas. Empty means every GPU, or else the CPU.
// A card that is named twice, even through two drivers, is chosen once. Where the choice is ours, a device that has
// `failed` gives way to the next kind: CUDA, then OpenCL for the same card, then the CPU if no card is left.
Inventory choose_devices(std::string_view list, const std::set<std::string>& failed = {});

std::unique_ptr<Device> open_device(const gpu::DeviceInfo& info);

// Compiles and runs a small kernel. Throws a DeviceError if the driver reports a failure.
void try_kernel(Device& device);

}  // namespace quern::device
