// Who may use how much memory for memory-hard hashes.
#pragma once

#include <condition_variable>
#include <mutex>

#include "device/device.h"
#include "hash/scheme.h"

namespace quern::slow {

// For the references. A device that is the CPU gets as much again.
u64 bytes_for_references();

// What is free, less room for a display and for the launches' own buffers.
u64 usable_bytes(device::Device& device, u64 max_memory);

// Computes references on any number of threads, which wait while the memory for another is lacking.
class References {
 public:
  Bytes digest(std::string_view password, const hash::Salt& salt);
  // How many of these can run at once.
  size_t threads_for(u64 scratch_bytes) const;

 private:
  const u64 allowed_ = bytes_for_references();
  u64 used_ = 0;
  std::mutex mutex_;
  std::condition_variable freed_;
};

}  // namespace quern::slow
