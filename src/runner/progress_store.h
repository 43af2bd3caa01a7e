// The record of a job's progress: what is done, which hits it gave, and how long it took over all its runs.
#pragma once

#include <future>

#include "runner/dispatcher.h"
#include "runner/job_store.h"
#include "runner/runner.h"
#include "runner/sweep.h"

namespace quern::runner {

class ProgressStore {
 public:
  // Goes on from the job's checkpoint, if there is one: the job gets its seed, its state and its earlier hits.
  ProgressStore(Job& job, const RunOptions& options, Listener& listener);

  const Checkpoint& progress() const { return progress_; }
  bool resumed() const { return resumed_; }
  IntervalSet work_left() const;
  // The positions that the job has gained since the last call.
  Interval grow();
  bool may_grow() const { return may_grow_; }
  bool exhausted() const { return !may_grow_ && progress_.done.size() == progress_.size; }
  Status status(double seconds_in_this_run) const;

  void count(Counted counted);

  // Says what went wrong, if anything did.
  std::optional<std::string> save(double seconds_in_this_run);
  // Likewise, but a large state is written by another thread, and the next call tells of its problem.
  std::optional<std::string> save_without_stalling(double seconds_in_this_run);
  // Where it saves, or else nothing; and why there is no such place, though one was asked for.
  Path folder() const { return store_ ? store_->folder() : Path(); }
  const std::optional<std::string>& why_unsaved() const { return why_unsaved_; }
  // A finished job leaves no checkpoint.
  void close();

 private:
  void open_store(const RunOptions& options);
  std::optional<Checkpoint> load();
  void resume(Checkpoint saved);
  std::optional<std::string> write(Checkpoint& checkpoint);

  Job& job_;
  Sweep* sweep_;  // null for a sequential job
  Listener& listener_;
  std::optional<JobStore> store_;
  std::optional<std::string> why_unsaved_;
  Checkpoint progress_;
  Big tested_before_ = 0;
  double seconds_before_ = 0;
  bool may_grow_, logs_hits_ = true, resumed_ = false;
  std::future<std::optional<std::string>> saving_;  // last, so that it is waited for first
};

}  // namespace quern::runner
