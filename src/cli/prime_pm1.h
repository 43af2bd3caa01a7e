// P-1, for `prime --pm1` and `prime work`.
#pragma once

#include <functional>

#include "cli/long_command.h"
#include "mersenne/pm1_request.h"

namespace quern::cli {

// Makes the job, and gives the exit code of `run`. It prints no result: `on_result` is called before the checkpoint is
// deleted, which stays if that throws an Error. A bad request throws an Error before any work.
int run_pm1(const mersenne::Pm1Request& request, const Options& options,
            const std::function<int(runner::Job&, Presenter&)>& run,
            const std::function<void(const mersenne::Pm1Result&)>& on_result);

}  // namespace quern::cli
