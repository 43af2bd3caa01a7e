// GIMPS result lines.
#pragma once

#include "cli/options.h"
#include "cli/output.h"
#include "mersenne/pm1_request.h"
#include "mersenne/prime_job.h"

namespace quern::cli {

Json test_result(const mersenne::PrimeTest& test, const mersenne::Verdict& verdict);
Json pm1_result(const mersenne::Pm1Request& request, const mersenne::Pm1Result& result);
Json cert_result(const mersenne::PrimeJob& finished);

// Adds who made it, and when.
Json signed_result(Json result, const Options& options, const std::string& assignment_id = "");
void print_result(const Json& result, const Options& options);

}  // namespace quern::cli
