// What no sound device does. Each of these throws a DeviceError.
#pragma once

#include "device/launch.h"

namespace quern::search {

// Checks that a launch did all its cells, and that its reports are different ones among them. Improvements are put in
// order from the worst to the best, and other reports in the order of their cells.
void check_outcome(const device::Launch& launch, device::Outcome& outcome);

// An audit gives the device work whose answer the host knows.
void check_known_answer(bool was_given);

// A sieve lets a false positive through now and then. Its program says whether this report is one.
void check_false_positive(const ir::Program& sieve, const device::Launch& launch, const device::Report& report,
                          std::span<const u32> state = {});

}  // namespace quern::search
