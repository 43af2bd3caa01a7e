// Work for GIMPS, as `quern prime work` does it. docs/prime-work.md has the terms.
#pragma once

#include "quern/tf.h"

namespace quern::v1 {

struct GimpsRequest {
  // Its folder has worktodo.txt, and gets the checkpoints too. Each of its devices takes lines of its own.
  PrimeSettings settings{};
  bool waits = false;  // for more lines, when none is left
  // Called with each result line, once that is stored.
  std::function<void(const std::string&)> on_result{};
  Events<PrimeOutcome> test_events{};
  Events<Pm1Outcome> pm1_events{};
  Events<TfOutcome> tf_events{};
};

// Does the lines of a GIMPS folder. Callbacks may come from other threads, one at a time.
Outcome work_for_gimps(const GimpsRequest& request, const RunOptions& options = {});

struct GimpsLineStatus {
  std::string file{}, text{};
  std::optional<std::string> problem{};       // why it cannot be done
  std::optional<std::string> awaited_file{};  // that it cannot start without
  std::uint32_t exponent = 0;
  bool is_running = false;
  double fraction = 0;
  std::optional<double> seconds_left{};  // from now until its end, if the work goes on without a break
};

// The lines of a folder, in the order in which they are taken. It changes nothing there. Speeds come from the lines'
// checkpoints, or else from a second of such work on the first device.
std::vector<GimpsLineStatus> gimps_status(const GimpsRequest& request, const RunOptions& options = {});

}  // namespace quern::v1
