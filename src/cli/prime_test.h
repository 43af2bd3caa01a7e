// Runs a primality test, or the squarings of a proof or a Cert line, as a long command.
#pragma once

#include "cli/long_command.h"
#include "mersenne/prime_job.h"

namespace quern::cli {

// Adds what is not part of a test's identity, except its proof.
mersenne::PrimeTest with_options(mersenne::PrimeTest test, const Options& options, const std::string& label = "");

// Leaves the printing of results to the setting.
int run_prime_test(mersenne::PrimeJob& job, const Options& options, const Setting& setting);

// The end of a status, after a comma. Empty if there were no errors.
std::string describe_repairs(u64 errors);

}  // namespace quern::cli
