// AutoPrimeNet, in its mode for PRPLL, reads a test's progress from the first line of that program's save files.
#pragma once

#include "mersenne/prime_job.h"

namespace quern::gimps {

// Both leave PRPLL's own files alone. Progress that cannot be written is not worth an error.
void write_progress(const Path& folder, const mersenne::PrimeJob& job, double seconds);
void remove_progress(const Path& folder, u32 exponent, const Path& but = {});

}  // namespace quern::gimps
