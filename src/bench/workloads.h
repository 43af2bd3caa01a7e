// What `quern bench` measures: each command's real job, on input that it cannot finish early.
#pragma once

#include "hash/expression.h"
#include "runner/job.h"

namespace quern::bench {

enum class Timing {
  whole_run,  // all that audits have vouched for, over the time of the run
  steady,     // from the first work completed to the last, for jobs that drop a batch or copy a large state as they end
  whole_job,  // it is made to take about the time, and runs to its end
};

struct Workload {
  std::string_view part;
  std::string subject;  // a hash or a number
  std::function<std::unique_ptr<runner::Job>(double seconds)> make_job;
  double default_seconds = 0.4;
  Timing timing = Timing::whole_run;
  std::string_view unit = "hashes";
  double units_a_position = 1;

  // For its ceiling: the passes of its kernel's loop that a unit takes, or the bytes that it moves and works on.
  u32 passes = 1;
  u64 traffic = 0, data_bytes = 0;
  bool has_own_kernels = false;  // which are not made from the IR, and have no ceiling
};

// A part is chosen by its name, or by that up to a hyphen; without any, all are. Throws if there is no such part.
// With a hash, there is only the work that suits it.
std::vector<Workload> choose_workloads(const std::vector<std::string>& parts,
                                       const std::optional<hash::Expression>& hash, device::Device& device,
                                       u64 max_memory = ~u64(0));

}  // namespace quern::bench
