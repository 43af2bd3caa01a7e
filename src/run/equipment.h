#pragma once

#include "run/progress.h"

namespace quern {

// Opens what `list` names, as --device spells it. A device that does not open is passed over with a warning, unless
// none does.
std::vector<Equipment> open_devices(std::string_view list, const std::function<void(const std::string&)>& warn);

}  // namespace quern
