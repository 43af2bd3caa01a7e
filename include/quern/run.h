// What every long run is told, and what it tells: a search, a sweep and a chain alike.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "quern/error.h"

namespace quern::v1 {

struct DeviceStatus {
  std::string id{};
  double rate = 0;            // `done` a second, of late
  double launch_seconds = 0;  // of its last launch
  std::optional<double> celsius{}, watts{};
  bool is_cooling = false;
};

// How far a job has come. Only work that has passed its checks counts.
struct Progress {
  std::uint64_t done = 0;  // candidates, positions or steps, over all runs of the job; it stays at 2^64 - 1
  double fraction = 0;     // of the whole job, from 0 to 1
  double seconds = 0;      // of work, in this run and in those that it resumed
  double rate = 0;         // `done` a second, in this run

  // `done` and the size of the job, in decimal, since they may pass 2^64.
  std::string tested = "0", space = "0";
  double seconds_left = 0;  // infinite while the job may grow
  bool is_paused = false;
  std::vector<DeviceStatus> devices{};
};

// One of `count` disjoint parts of a search, counted from 0. Each part is a job of its own.
struct Shard {
  std::uint64_t index = 0, count = 1;
};

// `report` calls on_progress and on_status at once.
enum class Control { none, report, pause, resume, stop };

// Callbacks are called on the thread that started the run. If one throws, the run saves and ends with that exception.
struct RunOptions {
  // Stop after this much work in this run.
  std::optional<double> seconds{};
  // The length of a launch: by default 0.05, or 0.01 on a card with a display or a watchdog.
  std::optional<double> slice_seconds{};
  // The share of the time in which a device works, from 0.01 to 1.
  double duty = 1;
  // A device pauses at this temperature, until it is 5 degrees cooler. A device without a sensor is an Error.
  std::optional<double> max_celsius{};

  // Where progress is saved, and a run of the same job goes on from. Jobs may share it. If empty, nothing is saved.
  std::filesystem::path checkpoint_folder{};
  // The most work that a crash may lose.
  double checkpoint_seconds = 30;
  // Forget the job's checkpoint, if it has one.
  bool fresh = false;

  // Called every `progress_seconds`.
  std::function<void(const Progress&)> on_progress{};
  double progress_seconds = 1;
  // Called for trouble that does not end the run, such as a full disk.
  std::function<void(const std::string&)> on_warning{};

  // Lets a callback or another thread stop the run, which saves first.
  std::stop_token stop{};
  // Lets SIGINT, SIGTERM and SIGHUP do the same. Their handlers are put back afterwards.
  bool stop_on_signals = false;
  // Asked at least ten times a second, and after each batch of hits.
  std::function<Control()> control{};

  // Called with remarks for people, such as which devices are used.
  std::function<void(const std::string&)> on_note{};
  // The budget for tables and buffers on each device, and for the host's tables.
  std::uint64_t max_memory = UINT64_MAX;
  // Fixes what is otherwise random, such as where a search starts. It is then part of the job.
  std::optional<std::uint64_t> seed{};
  // For find, nearest, proof_of_work and vanity_commit.
  std::optional<Shard> shard{};
  // Share the job among the ranks of mpirun or srun, and call `leave_mpi` before the program ends. Only rank 0 gets
  // hits and events. The plug-in libquern-mpi.so must lie beside the program.
  bool mpi = false;
  // Whether a `checkpoint_folder` that cannot be written is an Error. Otherwise it is a warning, until the run is
  // stopped.
  bool needs_checkpoints = true;
  // Saved with the checkpoint, for `saved_jobs` to give back.
  std::vector<std::string> command{};
  // If it is not empty, a request that makes any other job is an Error.
  std::string job_id{};

  // Called many times a second on the thread that started the run, when that is not asking `control`: while it reads
  // files, or waits for the threads of `work_for_gimps`. Throw from it to give up.
  std::function<void()> on_waiting{};
  // When the work is over, wait only so long for compilers and drivers that are still busy. Then call
  // `wait_for_background_work` before the program ends.
  std::optional<double> max_wait_seconds{};
};

// For what RunOptions::max_wait_seconds has left running.
void wait_for_background_work();

// Why a run ended. After the first two the job's checkpoint is removed, and after the others the job can go on.
enum class Ending {
  finished,  // all the work is done
  found,     // a search has met its goal
  time,      // RunOptions::seconds have passed
  stopped,   // by RunOptions::stop, or by a signal
  failed,    // only Events::on_end sees this, and the Error follows
};

// What one kernel did on one device, in one run.
struct KernelProfile {
  std::string device{}, kernel{};
  std::uint64_t calls = 0;
  double seconds = 0;      // of all calls, by the device's clock
  unsigned registers = 0;  // a thread; 0 unless through CUDA
  double occupancy = 0;    // from 0 to 1; likewise
};

// How well one device's launches kept to the slice, from the first that was within 10% of it.
struct Pacing {
  std::string device{};
  double slice_seconds = 0, longest_seconds = 0;
  std::uint64_t launches = 0, launches_within_a_tenth = 0;
};

// The end of a run that did not fail.
struct Outcome {
  Ending ending = Ending::finished;
  Progress progress{};
  bool resumed = false;  // whether it went on from a checkpoint
  std::vector<KernelProfile> profile{};
  std::vector<std::string> warnings{};  // the first hundred
  std::vector<Pacing> pacing{};
  std::filesystem::path checkpoint{};  // the job's folder; empty if the job is not saved
};

// What a request is told of its own kind of outcome.
template <class OwnOutcome>
struct Events {
  // The outcome so far, every RunOptions::progress_seconds. Its `ending` means nothing yet.
  std::function<void(const OwnOutcome&)> on_status{};
  // Called however the run ends, and before a finished job's checkpoint is removed. Store results here and no crash
  // can lose them: if this throws, the checkpoint stays.
  std::function<void(const OwnOutcome&)> on_end{};
};

// Does nothing unless a run has used MPI. With an exit code other than 0, it ends all ranks.
void leave_mpi(int exit_code = 0);

}  // namespace quern::v1
