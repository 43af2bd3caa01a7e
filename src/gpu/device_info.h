#pragma once

#include <string>

#include "base/types.h"

namespace quern::gpu {

struct DeviceInfo {
  std::string id;  // as --device spells it
  std::string name;
  std::string pci_address{};  // "0000:3b:00.0", if known
  bool is_gpu = false;
  bool has_watchdog = false;  // or drives a display
  u32 compute_units = 1;
  u64 memory_bytes = 0;
  u64 specialize_from = 0;  // candidates from which a kernel of their own repays its compilation
};

}  // namespace quern::gpu
