#include "gpu/sensors.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>

#include <fstream>
#include "base/files.h"
#include "base/shared_library.h"
#include "base/text.h"

namespace quern::gpu {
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

struct NvmlCard {
  explicit NvmlCard(const std::string& pci_address) {
    if (nvml.function<int()>("nvmlInit_v2")() != 0 ||
        nvml.function<int(const char*, void**)>("nvmlDeviceGetHandleByPciBusId_v2")(pci_address.c_str(), &card) != 0)
      throw Error("NVML does not know this card");
  }

  SharedLibrary nvml{{"libnvidia-ml.so.1"}};
  void* card = nullptr;
};

Sensor nvml_sensor(const std::string& pci_address) {
  const NvmlCard opened(pci_address);
  void* card = opened.card;
  auto* temperature = opened.nvml.function<int(void*, int, unsigned*)>("nvmlDeviceGetTemperature");
  auto* power = opened.nvml.function<int(void*, unsigned*)>("nvmlDeviceGetPowerUsage");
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

// NVML does not know it. Without an answer, the cache may hold anything.
u64 second_level_cache_bytes(const std::string& pci_address) {
  constexpr int attribute = 38;
  const SharedLibrary cuda({"libcuda.so.1"});
  int card = 0, bytes = 0;
  const bool knows = cuda.function<int(unsigned)>("cuInit")(0) == 0 &&
                     cuda.function<int(int*, const char*)>("cuDeviceGetByPCIBusId")(&card, pci_address.c_str()) == 0 &&
                     cuda.function<int(int*, int, int)>("cuDeviceGetAttribute")(&bytes, attribute, card) == 0;
  return knows ? u64(bytes) : ~u64(0);
}

}  // namespace

Sensor sensor_of(const DeviceInfo& device) {
  return [device, found = Sensor()]() mutable {
    if (!found) found = find_sensor(device);
    return found();
  };
}

std::optional<CardLimits> card_limits(const DeviceInfo& device) {
  if (device.pci_address.empty()) return std::nullopt;
  try {
    const auto [nvml, card] = NvmlCard(device.pci_address);
    constexpr int processor_clock = 1, memory_clock = 2;
    auto* highest = nvml.function<int(void*, int, unsigned*)>("nvmlDeviceGetMaxClockInfo");
    int major = 0, minor = 0;
    unsigned megahertz = 0, memory_megahertz = 0, bus_bits = 0;
    if (nvml.function<int(void*, int*, int*)>("nvmlDeviceGetCudaComputeCapability")(card, &major, &minor) != 0 ||
        highest(card, processor_clock, &megahertz) != 0)
      return std::nullopt;
    highest(card, memory_clock, &memory_megahertz);
    nvml.function<int(void*, unsigned*)>("nvmlDeviceGetMemoryBusWidth")(card, &bus_bits);
    // Each wire carries two bits a clock.
    return CardLimits{u32(10 * major + minor), device.compute_units, 1e6 * megahertz,
                      2e6 * memory_megahertz * bus_bits / 8, second_level_cache_bytes(device.pci_address)};
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool drives_a_display(const std::string& pci_address) {
  for (const Path& card : entries_of(sysfs() / "bus/pci/devices" / pci_address / "drm"))
    for (const Path& connector : entries_of(card))
      if (read_attribute(connector / "status") == "connected") return true;
  return false;
}

// A limit may be on any group above ours. In a container, only the top folder may exist.
u64 host_memory_bytes() {
  double bytes = double(sysconf(_SC_PHYS_PAGES)) * double(sysconf(_SC_PAGESIZE));
  const std::string groups = read_attribute("/proc/self/cgroup");
  const auto apply = [&](const std::string& controller, const char* file) {
    const std::string start = ":" + controller + ":/";
    const size_t at = groups.find(start);
    const std::string rest = at == std::string::npos ? "" : groups.substr(at + start.size());
    for (Path group = rest.substr(0, rest.find('\n'));; group = group.parent_path()) {
      bytes = std::min(bytes, read_number(sysfs() / "fs/cgroup" / controller / group / file, 1).value_or(bytes));
      if (!group.has_relative_path()) return;
    }
  };
  apply("", "memory.max");                   // version 2
  apply("memory", "memory.limit_in_bytes");  // version 1
  return u64(bytes);
}

u64 free_host_bytes() {
  std::ifstream lines("/proc/meminfo");
  u64 kibibytes = 0;
  for (std::string word; lines >> word;)
    if (word == "MemAvailable:" && lines >> kibibytes) return std::min(host_memory_bytes(), 1024 * kibibytes);
  return host_memory_bytes();
}

}  // namespace quern::gpu
