#pragma once

#include "search/near_job.h"

namespace quern {

// Turns a job's positions into launches on one device, and believes nothing that the device says: the host computes
// every hit again, and audits check that hits are not being lost.
std::unique_ptr<Worker> make_near_worker(const NearJob& job, const std::shared_ptr<Device>& device, u64 memory_budget);

}  // namespace quern
