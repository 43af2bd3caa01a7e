// What proofs of work and vanity commits share.
#pragma once

#include "api/public_run.h"
#include "pow/pow_job.h"

namespace quern::detail {

// `announce` gets each hit that no later one can take back. `describe` makes a hit of the best so far.
void run_pow_job(pow::PowJob& job, const std::string& devices, PublicRun& run, v1::PowOutcome& outcome,
                 const std::function<v1::Hit(const pow::PowHit&)>& describe,
                 const std::function<void(const pow::PowHit&)>& announce);

}  // namespace quern::detail
