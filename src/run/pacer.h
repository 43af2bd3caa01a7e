#pragma once

#include <algorithm>

#include "support/types.h"

namespace quern {

// Finds the cost of a launch that takes the target time.
class Pacer {
 public:
  explicit Pacer(double target_seconds) : target_(target_seconds) {}

  u64 budget() const { return u64(budget_); }
  double expected_seconds(u64 cost) const { return speed_ > 0 ? double(cost) / speed_ : 0; }

  void observe(u64 cost, double seconds) {
    // Two launches in flight share the device unevenly, so only a pair of them shows its speed.
    const auto work = double(cost);
    speed_ = (work + last_work_) / std::max(seconds + last_seconds_, 1e-6);
    last_work_ = work;
    last_seconds_ = seconds;
    if (seconds >= 0.9 * target_ && seconds <= 1.1 * target_) return;
    // A launch far below the budget ran out of work, and says little about what a full one would do.
    if (seconds < target_ && work < budget_ / 16) return;
    budget_ = std::clamp(speed_ * target_, 1.0, std::min(8 * budget_, 1e18));
  }

 private:
  double target_;
  double budget_ = 1 << 20;  // operations: short even for the interpreter
  double speed_ = 0, last_work_ = 0, last_seconds_ = 0;
};

}  // namespace quern
