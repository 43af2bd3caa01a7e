#pragma once

#include "cli/long_command.h"
#include "gimps/work_folder.h"

namespace quern::cli {

// Does a work line, or the P-1 that it asks for first, and delivers the result. A line that cannot be done becomes a
// comment. Gives the exit code of a long command.
int run_work_line(gimps::WorkFolder& folder, gimps::Assignment assignment, const Options& options, Setting setting);

}  // namespace quern::cli
