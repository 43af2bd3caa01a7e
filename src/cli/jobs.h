#pragma once

#include "cli/command.h"

namespace quern::cli {

// So that `jobs` and `resume` look there too.
void remember_jobs_folder(const Path& folder);

// `find --restore`.
int restore_session(const Arguments& arguments);

}  // namespace quern::cli
