// Progress and profiles, for people and for programs.
#pragma once

#include "cli/output.h"
#include "runner/progress.h"

namespace quern::cli {

// `about_goal` goes after the rate and the count.
std::string describe_status(const runner::Status& status, std::string_view about_goal);

// Its temperature and power, each after a space.
std::string describe_reading(const runner::DeviceStatus& device);

// Adds the keys that `status` and `done` events share.
Json& add_totals(Json& object, const runner::Status& status);
Json status_event(const runner::Status& status);

void tell_profiles(const std::vector<runner::DeviceProfile>& profiles);

}  // namespace quern::cli
