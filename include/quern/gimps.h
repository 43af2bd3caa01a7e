// Work for GIMPS, as `quern prime work` does it. docs/prime-work.md has the terms.
#pragma once

#include "quern/prime.h"

namespace quern::v1 {

struct GimpsRequest {
  // Its folder has worktodo.txt, and gets the checkpoints too. Each of its devices takes lines of its own.
  PrimeSettings settings{};
  bool waits = false;  // for more lines, when none is left
  // Called with each result line, once that is stored.
  std::function<void(const std::string&)> on_result{};
  Events<PrimeOutcome> test_events{};
  Events<Pm1Outcome> pm1_events{};
};

// Does the lines of a GIMPS folder. All callbacks come from other threads, one at a time.
Outcome work_for_gimps(const GimpsRequest& request, const RunOptions& options = {});

}  // namespace quern::v1
