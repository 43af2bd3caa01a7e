// What no sound device does. Each of these throws a DeviceError.
#pragma once

#include "device/device.h"

namespace quern {

// Checks that a launch did all its cells, and that its reports are different ones among them. Improvements are put in
// order from the worst to the best, and other reports in the order of their cells.
void check_outcome(const Launch& launch, Outcome& outcome);

// A sieve lets a stranger through now and then. Its program says whether this report is one.
void check_stranger(const Program& sieve, const Launch& launch, const Report& report, std::span<const u32> state = {});

}  // namespace quern
