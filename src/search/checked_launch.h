// Launches of the IR's kernels, and what no sound device does with them. A failed check is a DeviceError.
#pragma once

#include "device/launch.h"
#include "runner/worker.h"

namespace quern::search {

using OnOutcome = std::function<void(const device::Outcome&, runner::Completion&)>;

// `name` is for the profile. Once the launch has done all its cells, and its reports are different ones among them,
// `then` fills in the completion. It gets improvements from the worst to the best, and other reports by their cells.
runner::Poll submit(device::Device& device, const device::Launch& launch, std::string name, OnOutcome then = {});

// Calls `work` with each number below `count`, on several threads if there is a flood of hits to confirm.
void hash_on_host(size_t count, const std::function<void(size_t)>& work);

// An audit gives the device work whose answer the host knows.
void check_known_answer(bool was_given);

// A sieve lets a false positive through now and then. Its program says whether this report is one.
void check_false_positive(const ir::Program& sieve, const device::Launch& launch, const device::Report& report);

}  // namespace quern::search
