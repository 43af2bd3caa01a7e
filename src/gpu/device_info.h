#pragma once

#include <algorithm>
#include <bit>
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
  u64 max_buffer_bytes = u64(1) << 62;
  std::string driver{};         // devices of one driver are distinct even at one address, as MIG slices are
  bool is_accelerator = false;  // neither a GPU nor a CPU
  std::string problem{};        // why it cannot work, if that is known before it is opened

  // For a plan that puts at most half in any one buffer, whose size may be rounded up to a power of two.
  u64 plannable_bytes() const { return std::min(memory_bytes, 2 * std::bit_floor(max_buffer_bytes)); }
};

}  // namespace quern::gpu
