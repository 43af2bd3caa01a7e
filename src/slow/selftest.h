#pragma once

#include "slow/slow_job.h"

namespace quern::slow {

// Has the reference hash a password of each length, with each of these costs and salts of two lengths, and the device
// find them all. Throws a DeviceError if it does not.
void check_scheme(const std::shared_ptr<device::Device>& device, const hash::Scheme& scheme,
                  std::span<const hash::Costs> costs, std::span<const size_t> lengths, SlowOptions::Loops loops);

}  // namespace quern::slow
