#pragma once

#include "runner/progress.h"

namespace quern::runner {

// Opens what `list` names, as --device spells it. A device that is named and does not open is an error. One that we
// chose gives way to its substitutes, now or in a run: trying it first would keep the job's kernel from compiling
// while the card starts.
std::vector<MonitoredDevice> open_devices(std::string_view list, const Warn& warn);

}  // namespace quern::runner
