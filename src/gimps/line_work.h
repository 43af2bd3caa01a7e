// What a work line asks of each engine.
#pragma once

#include "base/files.h"
#include "gimps/work_line.h"
#include "mersenne/pm1_request.h"
#include "mersenne/prime_job.h"
#include "tf/range.h"

namespace quern::gimps {

mersenne::Pm1Request pm1_request_of(const WorkLine& line);
// Whether it is a P-1 line, or a test that is still to get P-1 and can gain by it.
bool starts_with_pm1(const WorkLine& line);

tf::Range tf_range_of(const WorkLine& line);

// For a test or a Cert line, without a proof or a shift. Throws an Error if a Cert line's file in `folder` is wrong.
mersenne::PrimeTest squarings_of(const WorkLine& line, const Path& folder);

std::string cert_file_of(const WorkLine& line);
// The name of a file that the line needs, if that has not yet come whole.
std::optional<std::string> awaited_file(const WorkLine& line, const Path& folder);

}  // namespace quern::gimps
