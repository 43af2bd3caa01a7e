// A job's folder: its lock, its two latest checkpoints and its hit log.
#pragma once

#include <optional>

#include "runner/hit_log.h"

namespace quern::runner {

std::string job_id(const Bytes& identity);

class JobStore {
 public:
  // Holds the folder for this process alone. Throws JobIsRunning if another has it.
  JobStore(const Path& jobs_folder, const Bytes& identity);

  // The latest sound checkpoint, if there is any at all. One that is passed over gets a warning.
  std::optional<Checkpoint> load(const std::function<void(const std::string&)>& warn);
  HitLog& log() { return log_; }

  // Fills in the log's mark. If this throws, the last good checkpoint is still there.
  void save(Checkpoint& checkpoint);
  void forget_progress();
  void remove();  // with all else that the job keeps in its folder
  const Path& folder() const { return folder_; }

 private:
  Path folder_;
  Bytes identity_;
  std::unique_ptr<File> lock_;
  HitLog log_;
};

class JobIsRunning : public Error {
 public:
  using Error::Error;
};

struct SavedJob {
  std::string id;
  Path folder;
  std::optional<Checkpoint> checkpoint;
  std::string problem;  // why there is no checkpoint
  bool running = false;
  std::filesystem::file_time_type saved_at;
};

// Deletes a job's folder, unless the job is running.
void forget_job(const Path& folder);

// The most recently saved comes last. Changes nothing.
std::vector<SavedJob> saved_jobs(const Path& jobs_folder);

}  // namespace quern::runner
