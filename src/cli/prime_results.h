// GIMPS result lines.
#pragma once

#include "cli/options.h"
#include "cli/output.h"
#include "prime/pm1_request.h"
#include "prime/prime_job.h"

namespace quern::cli {

Json test_result(const prime::PrimeTest& test, const prime::Verdict& verdict);
Json pm1_result(const prime::Pm1Request& request, const prime::Pm1Result& result);
Json cert_result(const prime::PrimeJob& finished);

// Adds who made it, and when.
Json signed_result(Json result, const Options& options, const std::string& assignment_id = "");
void print_result(const Json& result, const Options& options);

}  // namespace quern::cli
