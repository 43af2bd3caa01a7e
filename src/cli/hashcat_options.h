// What `find` takes only for the sake of hashcat's command lines.
#pragma once

#include "base/json.h"
#include "cli/option.h"
#include "quern/find.h"

namespace quern::cli {

// -d and -D, which set a list of devices; and -w.
Options hashcat_device_options(std::string& devices, v1::RunOptions& run);
// Those that tune what quern tunes by itself, or turn off what it does not have.
Options hashcat_options_without_effect();

// Whether hashcat has this flag and quern does not.
bool is_only_in_hashcat(std::string_view name);

// A line of --status-json, with those of hashcat's keys that have a meaning here.
Json hashcat_status(const v1::FindOutcome& outcome, std::string_view session, bool is_last);

}  // namespace quern::cli
