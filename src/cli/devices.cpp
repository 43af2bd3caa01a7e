#include "cli/command.h"

namespace quern::cli {
namespace {

class DevicesCommand final : public Command {
  int run() override {
    const DeviceList all = list_devices(true);
    for (const DeviceInfo& device : all.devices) {
      Json object = event("device").text("id", device.id).text("name", device.name).flag("gpu", device.is_gpu);
      object.integer("compute_units", device.compute_units).integer("memory", device.memory_bytes);
      print(json_ ? object.text("pci", device.pci_address).flag("watchdog", device.has_watchdog).str()
                  : fmt::format("{:<10}{}; {} compute units, {:.1f} GiB{}{}", device.id, device.name,
                                device.compute_units, double(device.memory_bytes) / (1 << 30),
                                device.pci_address.empty() ? "" : ", at " + device.pci_address,
                                device.has_watchdog ? ", with a display or watchdog" : ""));
    }
    flush_results();
    for (const std::string& text : all.notes) note(text);
    return finished();
  }
};

}  // namespace

const CommandEntry devices_entry{
    "devices", "", "List the devices, and say why any kind is absent.", "quern devices", 0, 0, make<DevicesCommand>};

}  // namespace quern::cli
