// Jobs that have a checkpoint, as `quern jobs` lists them.
#pragma once

#include "quern/run.h"

namespace quern::v1 {

// The command's.
std::filesystem::path default_checkpoint_folder();

struct SavedJob {
  std::string id{};
  std::filesystem::path checkpoint{};  // its folder
  std::filesystem::file_time_type saved_at{};
  bool is_running = false;
  std::optional<std::string> problem{};  // why it cannot be read; the rest is then empty

  Progress progress{};
  std::filesystem::path started_in{};
  std::vector<std::string> command{};  // see RunOptions
};

// The one saved last comes last.
std::vector<SavedJob> saved_jobs(const std::filesystem::path& checkpoint_folder);

// Deletes a job's checkpoints, its hits and all else in its folder. One that is running is an Error.
void forget_job(const SavedJob& job);

}  // namespace quern::v1
