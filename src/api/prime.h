// Runs of squarings, for one number or for a line of a work file.
#pragma once

#include "api/public_run.h"
#include "mersenne/pm1_job.h"

namespace quern::detail {

// Adds what is not part of a test's identity, except its proof.
mersenne::PrimeTest with_settings(mersenne::PrimeTest test, const v1::PrimeSettings& settings, PublicRun& run);

// `store` is called when the job has come to its end, and before its checkpoint goes.
void run_test(mersenne::PrimeJob& job, const Devices& devices, PublicRun& run, v1::PrimeOutcome& outcome,
              const std::function<void()>& store);
void run_pm1(mersenne::Pm1Job& job, const mersenne::Pm1Request& request, const Devices& devices, PublicRun& run,
             v1::Pm1Outcome& outcome, const std::function<void()>& store);

}  // namespace quern::detail
