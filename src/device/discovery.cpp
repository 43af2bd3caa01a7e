#include "device/discovery.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "device/cpu.h"
#include "device/gpu_device.h"

namespace quern::device {
namespace {

std::vector<gpu::DeviceInfo> list_kind(std::string_view kind) {
  if (kind == "cuda") return gpu::list_cuda();
  if (kind == "opencl") return gpu::list_opencl();
  return {describe_cpu(chosen_isa())};
}

bool has_any(std::initializer_list<const char*> device_nodes) {
  std::error_code ignored;
  return std::ranges::any_of(device_nodes, [&](const char* node) { return std::filesystem::exists(node, ignored); });
}

void add_once(Inventory& chosen, const gpu::DeviceInfo& device) {
  const auto same = [&](const gpu::DeviceInfo& other) {
    return other.id == device.id || (!device.pci_address.empty() && other.pci_address == device.pci_address);
  };
  if (std::ranges::none_of(chosen.devices, same)) chosen.devices.push_back(device);
}

void add_gpus(Inventory& chosen) {
  std::string why_not_cuda;
  try {
    for (const gpu::DeviceInfo& card : gpu::list_cuda()) add_once(chosen, card);
  } catch (const Error& error) {
    why_not_cuda = error.what();
  }
  // Loading OpenCL's drivers takes time and up to 100 MiB, so first look whether they could find anything new.
  const bool stranded_nvidia = !why_not_cuda.empty() && has_any({"/dev/nvidiactl", "/dev/dxg"});
  if (stranded_nvidia) chosen.notes.push_back(fmt::format("trying OpenCL, since CUDA is not usable: {}", why_not_cuda));
  if (!stranded_nvidia && !has_any({"/dev/dri", "/dev/kfd", "/dev/mali0"})) return;
  try {
    for (const gpu::DeviceInfo& device : gpu::list_opencl())
      if (device.is_gpu) add_once(chosen, device);
  } catch (const Error&) {
    // `quern devices` says why.
  }
}

void add_named(Inventory& chosen, const std::string& name) {
  const std::string kind = name.substr(0, name.find(':'));
  if (kind != "cuda" && kind != "opencl" && name != "cpu")
    throw Error("'{}' is not a device; use cpu, cuda[:N], opencl[:N] or all", printable(name));
  std::vector<gpu::DeviceInfo> found;
  try {
    found = list_kind(kind);
  } catch (const Error& error) {
    throw Error("device {} is not available: {}; `quern devices` lists those that are", name, error.what());
  }
  // Plain "opencl" means its GPUs, if it has any.
  const bool any_gpu = std::ranges::any_of(found, &gpu::DeviceInfo::is_gpu);
  std::erase_if(found,
                [&](const gpu::DeviceInfo& one) { return name == kind ? any_gpu && !one.is_gpu : one.id != name; });
  if (found.empty()) throw Error("there is no device {}; `quern devices` lists them", printable(name));
  for (const gpu::DeviceInfo& device : found) add_once(chosen, device);
}

}  // namespace

Inventory list_devices() {
  Inventory all;
  for (const char* kind : {"cuda", "opencl", "cpu"}) {
    try {
      for (const gpu::DeviceInfo& device : list_kind(kind)) all.devices.push_back(device);
    } catch (const Error& error) {
      all.notes.push_back(fmt::format("no {}: {}", kind, error.what()));
    }
  }
  return all;
}

Inventory choose_devices(std::string_view list) {
  Inventory chosen;
  if (list.empty()) {
    add_gpus(chosen);
    if (chosen.devices.empty()) add_named(chosen, "cpu");
    return chosen;
  }
  for (const std::string_view field : split(list, ',')) {
    const std::string name = ascii_lower(trim_spaces(field));
    if (name == "all") add_gpus(chosen);
    add_named(chosen, name == "all" ? "cpu" : name);
  }
  return chosen;
}

std::unique_ptr<Device> open_device(const gpu::DeviceInfo& info) {
  if (info.id == "cpu") return open_cpu(chosen_isa());
  const size_t index = std::stoul(info.id.substr(info.id.find(':') + 1));
  return make_gpu_device(info.id.starts_with("cuda") ? gpu::open_cuda(index) : gpu::open_opencl(index));
}

}  // namespace quern::device
