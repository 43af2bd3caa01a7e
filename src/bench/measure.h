// Runs workloads through the runner, with every check on.
#pragma once

#include "bench/ceiling.h"
#include "bench/workloads.h"
#include "runner/runner.h"

namespace quern::bench {

struct Measurement {
  double rate;  // units a second
  std::optional<Ceiling> ceiling;
  std::vector<runner::DeviceProfile> profiles;
};

// Fills the kernel cache from several threads, and launches nothing. It leaves errors for `measure` to meet.
void compile_ahead(const std::vector<Workload>& workloads, const std::shared_ptr<device::Device>& device);

// A run that was too short to get any work past its checks is repeated for twice as long.
Measurement measure(const Workload& work, const runner::MonitoredDevice& monitored,
                    const std::optional<gpu::CardLimits>& card, runner::RunOptions options);

}  // namespace quern::bench
