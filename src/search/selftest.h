// Checks of one device against the hashes' references. Each throws a DeviceError at the first difference.
#pragma once

#include <span>

#include "device/device.h"
#include "hash/expression.h"

namespace quern::search {

enum class KernelKind { special, general };

// Some 1,500 cells of a grid, for each length of candidate. A salted hash gets two salts of `salt_length` bytes.
void check_lengths(device::Device& device, const hash::Expression& hash, KernelKind kind,
                   std::span<const size_t> lengths, size_t salt_length = 9);

// A short chain, through the runner.
void check_chain(const std::shared_ptr<device::Device>& device, const hash::Hash& hash);

// Runs one launch on a device that has no other.
device::Outcome launch_and_wait(device::Device& device, device::Launch launch);

}  // namespace quern::search
