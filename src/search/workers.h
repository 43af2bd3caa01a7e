// Workers turn a job's positions into launches on one device, and believe nothing that the device says: the host
// computes every hit again, and audits check that hits are not being lost.
#pragma once

#include "search/search_job.h"

namespace quern {

std::unique_ptr<Worker> make_search_worker(SearchJob& job, const std::shared_ptr<Device>& device);
std::unique_ptr<Worker> make_pbkdf2_worker(SearchJob& job, const std::shared_ptr<Device>& device);

}  // namespace quern
