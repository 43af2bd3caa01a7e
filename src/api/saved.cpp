#include "api/public_run.h"
#include "runner/job_store.h"

namespace quern::v1 {

std::filesystem::path default_checkpoint_folder() { return xdg_folder("XDG_STATE_HOME", ".local/state") / "jobs"; }

std::vector<SavedJob> saved_jobs(const std::filesystem::path& checkpoint_folder) {
  std::vector<SavedJob> jobs;
  for (const runner::SavedJob& one : detail::at_boundary([&] { return runner::saved_jobs(checkpoint_folder); })) {
    SavedJob& job = jobs.emplace_back(SavedJob{one.id, one.folder, one.saved_at, one.running});
    if (!one.checkpoint) {
      job.problem = one.problem;
      continue;
    }
    detail::set_totals(job.progress, one.checkpoint->done.size(), one.checkpoint->size);
    job.progress.seconds = one.checkpoint->seconds;
    job.started_in = one.checkpoint->invocation.folder;
    job.command = one.checkpoint->invocation.arguments;
  }
  return jobs;
}

void forget_job(const SavedJob& job) {
  detail::at_boundary([&] { runner::forget_job(job.checkpoint); });
}

}  // namespace quern::v1
