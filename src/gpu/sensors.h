// What the system says about a device: NVML for NVIDIA's cards, and Linux's sysfs for the rest.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "gpu/device_info.h"

namespace quern::gpu {

struct Reading {
  std::optional<double> celsius, watts;
};

using Sensor = std::function<Reading()>;

// Looks for the device's sensors when it is first read. With none, its readings are empty.
Sensor sensor_of(const DeviceInfo& device);

// What a card could do at its highest clocks.
struct CardLimits {
  u32 capability;  // such as 90, for compute capability 9.0
  u32 multiprocessors;
  double hertz;
  double bytes_a_second;  // of its memory; 0 if unknown
  u64 cache_bytes;
};

// Only NVIDIA's cards tell.
std::optional<CardLimits> card_limits(const DeviceInfo& device);

bool drives_a_display(const std::string& pci_address);

// The machine's memory, or what this process's cgroup allows, if that is less.
u64 host_memory_bytes();
// Of that, what other programs leave.
u64 free_host_bytes();

}  // namespace quern::gpu
