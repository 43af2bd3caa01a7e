// Runs a job: on every device and rank, at the pace asked for, counting and saving only what audits vouch for.
#pragma once

#include "base/clock.h"
#include "base/files.h"
#include "runner/checkpoint.h"
#include "runner/network.h"
#include "runner/progress.h"

namespace quern::runner {

enum class Ending { found, exhausted, time, interrupted, error };

struct Result {
  Ending ending = Ending::error;
  std::string error{};
  Status status{};
  std::vector<DeviceProfile> profiles{};
  bool resumed = false;  // from a checkpoint
  Path folder{};         // of the checkpoint; empty if the job has none
  bool is_lost = false;  // it was interrupted, and could not be saved
};

struct RunOptions {
  ThrottleOptions throttle{};
  std::optional<double> seconds{};  // of searching in this run
  std::optional<u64> seed{};        // if not given, the checkpoint's or a random one
  double status_every = 10;

  std::optional<Path> jobs_folder{};  // nothing is saved without one
  double checkpoint_every = 30;
  bool fresh = false;
  Invocation invocation{};

  Network* network = nullptr;  // this process must be its rank 0

  // Called however the run ends. It says whether all results are now safely written: only then does a finished job's
  // checkpoint go. Otherwise the run counts as interrupted or, if this throws an Error, as failed.
  std::function<bool(const Result&)> deliver = [](const Result&) { return true; };
};

// What tells a job from all others. A seed is part of it only if the user chose one.
Bytes job_identity(const Job& job, const RunOptions& options);

// What stops a job from starting is thrown. Once it runs, errors end in a Result, with the work so far saved.
Result run_job(Job& job, const std::vector<MonitoredDevice>& monitored, const RunOptions& options, Listener& listener,
               Clock& clock);

// How long an interrupted run waits for the pending launches.
constexpr double interrupt_grace_seconds = 0.6;

}  // namespace quern::runner
