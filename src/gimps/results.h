// GIMPS's result lines.
#pragma once

#include "base/json.h"
#include "mersenne/pm1_request.h"
#include "mersenne/prime_job.h"
#include "tf/range.h"

namespace quern::gimps {

struct TfResult {
  tf::Range range;
  std::vector<Big> factors;  // from the least
};

Json test_result(const mersenne::PrimeTest& test, const mersenne::Verdict& verdict);
Json pm1_result(const mersenne::Pm1Request& request, const mersenne::Pm1Result& result);
Json cert_result(const mersenne::PrimeJob& finished);

// The whole line, with who made it and when. Those that are empty are left out.
std::string signed_result(Json result, const std::string& user, const std::string& computer,
                          const std::string& assignment_id = "");
// With mfaktc's checksum.
std::string signed_result(const TfResult& result, const std::string& user, const std::string& computer,
                          const std::string& assignment_id = "");

// Whether a file has this line, as it may after a crash. One that was made again has another time.
bool has_result(const Path& results, std::string_view line, bool with_its_time);
// Returns once the line is on the disk.
void append_result(const Path& results, const std::string& line);
// Appends it to results.txt in the folder, unless an earlier run has.
void keep_result(const Path& folder, const std::string& line);

}  // namespace quern::gimps
