// P-1, for `prime --pm1` and `prime work`.
#pragma once

#include <functional>

#include "cli/options.h"
#include "cli/output.h"
#include "prime/pm1_request.h"

namespace quern::cli {

using Pm1Listener = std::function<void(const prime::Pm1Result&)>;

// Adds the keys of a GIMPS result line that are P-1's own: status, exponent, worktype, b1, b2, factors, errors and
// fft-length.
Json& add_pm1_result(Json& line, const prime::Pm1Result& result);

// Runs it as a long command, and gives the exit code. `keep` is called before the checkpoint is deleted, which stays
// if that throws an Error. `show` is called when results are due on standard output. A bad request throws an Error
// before any work. The checkpoint is in `options.run.jobs_folder`, if that is set.
int run_pm1(const prime::Pm1Request& request, const Options& options, const Pm1Listener& keep, const Pm1Listener& show);

}  // namespace quern::cli
