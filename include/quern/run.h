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

// How far a job has come. Only work that has passed its checks counts.
struct Progress {
  std::uint64_t done = 0;  // candidates, positions or steps, over all runs of the job; it stays at 2^64 - 1
  double fraction = 0;     // of the whole job, from 0 to 1
  double seconds = 0;      // of work, in this run and in those that it resumed
  double rate = 0;         // `done` a second, in this run
};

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
};

// Why a run ended. After the first two the job's checkpoint is removed, and after the others the job can go on.
enum class Ending {
  finished,  // all the work is done
  found,     // a search has met its goal
  time,      // RunOptions::seconds have passed
  stopped,   // by RunOptions::stop, or by a signal
};

// What one kernel did on one device, in one run.
struct KernelProfile {
  std::string device{}, kernel{};
  std::uint64_t calls = 0;
  double seconds = 0;      // of all calls, by the device's clock
  unsigned registers = 0;  // a thread; 0 unless through CUDA
  double occupancy = 0;    // from 0 to 1; likewise
};

// The end of a run that did not fail.
struct Outcome {
  Ending ending = Ending::finished;
  Progress progress{};
  bool resumed = false;  // whether it went on from a checkpoint
  std::vector<KernelProfile> profile{};
  std::vector<std::string> warnings{};  // the first hundred
};

}  // namespace quern::v1
