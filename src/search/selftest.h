// Checks of one device against libgcrypt. Each throws a DeviceError at the first difference.
#pragma once

#include <span>

#include "device/device.h"
#include "hash/hash.h"

namespace quern {

enum class LayoutKind { grid, buffer };

// Some 1,500 cells of a grid, for each length of message.
void check_lengths(Device& device, const Hash& hash, LayoutKind kind, std::span<const size_t> lengths);

// A short chain, through the runner.
void check_chain(const std::shared_ptr<Device>& device, const Hash& hash);

// Runs one launch on a device that has no other.
Outcome launch_and_wait(Device& device, Launch launch);

}  // namespace quern
