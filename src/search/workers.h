// Workers turn a job's positions into launches on one device, and believe nothing that the device says: the host
// computes every hit again, and audits check that hits are not being lost.
#pragma once

#include "search/search_job.h"

namespace quern::search {

std::unique_ptr<runner::Worker> make_search_worker(SearchJob& job, const std::shared_ptr<device::Device>& device);
std::unique_ptr<runner::Worker> make_pbkdf2_worker(SearchJob& job, const std::shared_ptr<device::Device>& device);

}  // namespace quern::search
