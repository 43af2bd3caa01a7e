#pragma once

#include "runner/progress.h"

namespace quern::runner {

// Opens what `list` names, as --device spells it. A device that does not open is passed over with a warning, unless
// none does.
std::vector<MonitoredDevice> open_devices(std::string_view list, const std::function<void(const std::string&)>& warn);

}  // namespace quern::runner
