#pragma once

#include "api/public_run.h"
#include "gimps/work_folder.h"

namespace quern::detail {

// Does a work line, or the P-1 that it asks for first, and delivers the result. A line that cannot be done becomes a
// comment. `on_device_spared` is called, perhaps often, once the rest is a long wait for the host.
v1::Ending run_work_line(gimps::WorkFolder& folder, gimps::Assignment assignment, const v1::GimpsRequest& request,
                         v1::RunOptions options, const runner::MonitoredDevice& device,
                         const std::function<void()>& on_device_spared);

}  // namespace quern::detail
