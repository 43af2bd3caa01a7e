// Trial factoring, for one number or for a line of a work file.
#pragma once

#include "api/public_run.h"
#include "gimps/results.h"
#include "tf/tf_job.h"

namespace quern::detail {

// Writes the witnesses to proof/ in `folder`, if there is one. `store` is called after that, with the result line still
// to be signed, and before the checkpoint goes.
void run_tf(tf::TfJob& job, const Devices& devices, const Path& folder, PublicRun& run, v1::TfOutcome& outcome,
            const std::function<void(const gimps::TfResult&)>& store);

}  // namespace quern::detail
