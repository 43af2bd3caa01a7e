#include "device/discovery.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "device/cpu.h"
#include "device/gpu_device.h"
#include "device/launch.h"
#include "ir/value.h"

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

std::string unusable(const gpu::DeviceInfo& device, std::string_view reason) {
  return fmt::format("{} ({}) cannot be used: {}", device.id, device.name, reason);
}

bool has_card(const Inventory& chosen, const gpu::DeviceInfo& device) {
  return std::ranges::any_of(chosen.devices, [&](const gpu::DeviceInfo& other) {
    return other.id == device.id ||
           (!device.pci_address.empty() && other.pci_address == device.pci_address && other.driver != device.driver);
  });
}

// Takes the GPUs, or else the CPUs, of one kind. Returns whether it has taken all.
bool add_usable(Inventory& chosen, const std::vector<gpu::DeviceInfo>& found, bool gpus,
                const std::set<std::string>& failed = {}) {
  bool has_all = true;
  for (const gpu::DeviceInfo& device : found) {
    if ((device.is_gpu || device.is_accelerator) != gpus || has_card(chosen, device)) continue;
    if (device.is_accelerator)
      chosen.notes.push_back(fmt::format("{} ({}) is no GPU, and is used only if it is named", device.id, device.name));
    else if (!device.problem.empty())
      chosen.notes.push_back(unusable(device, device.problem));
    else if (!failed.contains(device.id))
      chosen.devices.push_back(device);
    has_all &= has_card(chosen, device);
  }
  return has_all;
}

void add_gpus(Inventory& chosen, const std::set<std::string>& failed) {
  bool stranded_nvidia = false;
  try {
    stranded_nvidia = !add_usable(chosen, gpu::list_cuda(), true, failed);
  } catch (const Error& error) {
    stranded_nvidia = has_any({"/dev/nvidiactl", "/dev/dxg"});
    if (stranded_nvidia)
      chosen.notes.push_back(fmt::format("trying OpenCL, since CUDA is not usable: {}", error.what()));
  }
  // Loading OpenCL's drivers takes time and up to 100 MiB, so first look whether they could find anything new.
  if (!stranded_nvidia && !has_any({"/dev/dri", "/dev/kfd", "/dev/mali0"})) return;
  try {
    add_usable(chosen, gpu::list_opencl(), true, failed);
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
  Inventory named;
  if (name == kind) {
    add_usable(named, found, true);
    if (named.devices.empty()) add_usable(named, found, false);
  } else if (const auto one = std::ranges::find(found, name, &gpu::DeviceInfo::id); one != found.end()) {
    if (!one->problem.empty()) throw Error("{}", unusable(*one, one->problem));
    named.devices = {*one};
  }
  if (named.devices.empty() && !named.notes.empty()) throw Error("{}", fmt::join(named.notes, "; "));
  if (named.devices.empty()) throw Error("there is no device {}; `quern devices` lists them", printable(name));
  chosen.notes.insert(chosen.notes.end(), named.notes.begin(), named.notes.end());
  for (const gpu::DeviceInfo& device : named.devices)
    if (!has_card(chosen, device)) chosen.devices.push_back(device);
}

}  // namespace

Inventory list_devices() {
  Inventory all;
  for (const char* kind : {"cuda", "opencl", "cpu"}) {
    try {
      for (const gpu::DeviceInfo& device : list_kind(kind)) {
        if (device.problem.empty())
          all.devices.push_back(device);
        else
          all.notes.push_back(unusable(device, device.problem));
      }
    } catch (const Error& error) {
      all.notes.push_back(fmt::format("no {}: {}", kind, error.what()));
    }
  }
  return all;
}

Inventory list_working_devices() {
  Inventory all = list_devices();
  std::erase_if(all.devices, [&](const gpu::DeviceInfo& device) {
    try {
      try_kernel(*open_device(device));
      return false;
    } catch (const Error& error) {
      all.notes.push_back(unusable(device, error.what()));
      return true;
    }
  });
  return all;
}

Inventory choose_devices(std::string_view list, const std::set<std::string>& failed) {
  Inventory chosen;
  if (list.empty()) {
    add_gpus(chosen, failed);
    if (chosen.devices.empty()) add_named(chosen, "cpu");
    return chosen;
  }
  for (const std::string_view field : split(list, ',')) {
    const std::string name = ascii_lower(trim_spaces(field));
    if (name == "all") add_gpus(chosen, failed);
    add_named(chosen, name == "all" ? "cpu" : name);
  }
  return chosen;
}

std::unique_ptr<Device> open_device(const gpu::DeviceInfo& info) {
  if (info.id == "cpu") return open_cpu(chosen_isa());
  const size_t index = std::stoul(info.id.substr(info.id.find(':') + 1));
  return make_gpu_device(info.id.starts_with("cuda") ? gpu::open_cuda(index) : gpu::open_opencl(index));
}

void try_kernel(Device& device) {
  ir::Program program;
  program.score = (row_index(program.graph) + column_index(program.graph)).id();
  device.submit({.kernel = device.compile(program)});
  Clock clock;
  for (const double deadline = clock.now() + 60; !device.poll(); clock.sleep_until(clock.now() + 2e-4))
    if (clock.now() > deadline) throw DeviceError("a launch has not finished in 60 s");
}

}  // namespace quern::device
