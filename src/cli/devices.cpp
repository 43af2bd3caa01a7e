#include "cli/commands.h"
#include "device/discovery.h"

namespace quern::cli {

int run_devices(const Options& options) {
  const device::Inventory all = device::list_working_devices();
  for (const gpu::DeviceInfo& device : all.devices) {
    if (options.json)
      print(event("device")
                .text("id", device.id)
                .text("name", device.name)
                .flag("gpu", device.is_gpu)
                .integer("compute_units", device.compute_units)
                .integer("memory", device.memory_bytes)
                .text("pci", device.pci_address)
                .flag("watchdog", device.has_watchdog));
    else
      print(fmt::format("{:<10}{}; {} compute units, {:.1f} GiB{}{}", device.id, device.name, device.compute_units,
                        double(device.memory_bytes) / (1 << 30),
                        device.pci_address.empty() ? "" : ", at " + device.pci_address,
                        device.has_watchdog ? ", with a display or watchdog" : ""));
  }
  flush_results();
  if (!options.quiet)
    for (const std::string& note : all.notes) tell(note);
  return finished(options);
}

}  // namespace quern::cli
