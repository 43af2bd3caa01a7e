#include "gpu/opencl_devices.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "gpu/driver_signals.h"
#include "gpu/sensors.h"

namespace quern::gpu::opencl {
namespace {

// From the vendors' extensions.
constexpr cl_uint nvidia_vendor = 0x10de;
constexpr cl_device_info pci_bus_info_khr = 0x410f, topology_amd = 0x4037, capability_major_nv = 0x4000,
                         kernel_exec_timeout_nv = 0x4005, pci_bus_id_nv = 0x4008, pci_slot_id_nv = 0x4009,
                         pci_domain_id_nv = 0x400a;

std::string pci_address(cl_device_id device) {
  auto place = property<std::array<cl_uint, 4>>(device, pci_bus_info_khr);
  if (is_nvidia(device)) {
    place = {property<cl_uint>(device, pci_domain_id_nv), property<cl_uint>(device, pci_bus_id_nv),
             property<cl_uint>(device, pci_slot_id_nv), 0};
  } else if (const auto topology = property<std::array<u8, 24>>(device, topology_amd); topology[0] == 1) {
    place = {place[0], topology[21], topology[22], topology[23]};
  } else if (place == std::array<cl_uint, 4>{}) {
    return "";
  }
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", place[0], place[1], place[2], place[3]);
}

}  // namespace

bool is_nvidia(cl_device_id device) {
  return property<std::string>(device, CL_DEVICE_EXTENSIONS).find("cl_nv_device_attribute_query") !=
             std::string::npos &&
         property<cl_uint>(device, CL_DEVICE_VENDOR_ID) == nvidia_vendor;
}

u32 nvidia_generation(cl_device_id device) {
  return is_nvidia(device) ? property<cl_uint>(device, capability_major_nv) : 0;
}

std::vector<cl_device_id> all_devices() {
  // Otherwise PoCL compiles each kernel again inside its first launches, for seconds.
  setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
  std::vector<cl_device_id> devices;
  load_without_signal_handlers([&] {
    std::array<cl_platform_id, 64> platforms{};
    cl_uint count = 0;
    cl().GetPlatformIDs(platforms.size(), platforms.data(), &count);
    for (size_t i = 0; i < std::min<size_t>(count, platforms.size()); ++i) {
      std::array<cl_device_id, 256> found{};
      cl().GetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, found.size(), found.data(), nullptr);
      devices.insert(devices.end(), found.begin(), std::ranges::find(found, nullptr));
    }
  });
  if (devices.empty()) throw Error("no OpenCL driver offers a device");
  return devices;
}

DeviceInfo describe(cl_device_id device, size_t index) {
  const auto type = property<cl_device_type>(device, CL_DEVICE_TYPE);
  const bool is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0, is_gpu = !is_cpu && (type & CL_DEVICE_TYPE_GPU) != 0;
  const u64 memory = property<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  const u64 max_buffer = property<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  const std::string version = property<std::string>(device, CL_DEVICE_VERSION).substr(0, 10);
  const u32 units = property<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS);
  const std::string address = pci_address(device);
  // Only NVIDIA says whether a watchdog is on. Elsewhere, a card that we cannot place may well have a display.
  const bool watched = is_gpu && (address.empty() || drives_a_display(address) ||
                                  (is_nvidia(device) && property<cl_bool>(device, kernel_exec_timeout_nv) != 0));
  return {.id = fmt::format("opencl:{}", index),
          .name = std::string(trim_spaces(property<std::string>(device, CL_DEVICE_NAME))),
          .pci_address = address,
          .is_gpu = is_gpu,
          .has_watchdog = watched,
          .compute_units = units,
          .memory_bytes = is_cpu ? std::min(memory, host_memory_bytes()) : memory,
          .specialize_from = u64(units) << (is_gpu ? 29 : 26),
          .max_buffer_bytes = max_buffer != 0 ? max_buffer : memory,
          .driver = fmt::format("{}", property<void*>(device, CL_DEVICE_PLATFORM)),
          .is_accelerator = !is_cpu && !is_gpu,
          .problem = version == "OpenCL 1.0" || version == "OpenCL 1.1"
                         ? "its driver has only " + version + ", and 1.2 is needed"
                         : ""};
}

}  // namespace quern::gpu::opencl
