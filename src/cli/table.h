#pragma once

#include "cli/options.h"

namespace quern::cli {

constexpr unsigned table_option_groups = takes::table | takes::hash | takes::devices | takes::pace | takes::job;

int run_table(const Options& options);

}  // namespace quern::cli
