// Progress and profiles, for people and for programs.
#pragma once

#include "cli/output.h"
#include "quern/search.h"

namespace quern::cli {

// `about_goal` goes after the rate and the count.
std::string describe_status(const v1::Progress& progress, std::string_view about_goal);
// Its temperature and power, each after a space.
std::string describe_reading(const v1::DeviceStatus& device);

inline Json done_event(std::string_view status) { return event("done").text("status", status); }
// Adds the keys that `status` and `done` events share.
Json& add_totals(Json& object, const v1::Progress& progress);
Json& add_skipped(Json& object, const v1::Skipped& skipped);
Json status_event(const v1::Progress& progress);

void tell_profiles(const v1::Outcome& outcome);

}  // namespace quern::cli
