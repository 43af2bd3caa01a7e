#pragma once

#include <algorithm>
#include <deque>

#include "base/types.h"

namespace quern::runner {

// Finds the cost of a launch that takes the target time.
class Pacer {
 public:
  explicit Pacer(double target_seconds) : target_(target_seconds) {}

  u64 budget() const { return u64(budget_); }
  double expected_seconds(u64 cost) const { return speed_ > 0 ? double(cost) / speed_ : 0; }

  void observe(u64 cost, double seconds) {
    measure_speed({double(cost), seconds});
    if (seconds >= 0.9 * target_ && seconds <= 1.1 * target_) return;
    // A launch far below the budget ran out of work, and says little about what a full one would do.
    if (seconds < target_ && double(cost) < budget_ / 16) return;
    budget_ = std::clamp(speed_ * target_, 1.0, std::min(8 * budget_, 1e18));
  }

 private:
  struct Sample {
    double cost, seconds;
  };

  // On a shared card a launch may overtake the one before it. It then seems to take no time and the other twice
  // as long, so the speed is taken over several targets' time, and such a pair is never parted.
  void measure_speed(Sample sample) {
    if (!recent_.empty() && sample.seconds < recent_.back().seconds / 4 && sample.cost > recent_.back().cost / 2 &&
        recent_.back().seconds < 4 * target_) {
      sample = {sample.cost + recent_.back().cost, sample.seconds + recent_.back().seconds};
      recent_.pop_back();
    }
    recent_.push_back(sample);
    Sample total{0, 1e-6};
    auto oldest = recent_.end();
    while (oldest != recent_.begin() && total.seconds < 5 * target_ && recent_.end() - oldest < 16) {
      --oldest;
      total = {total.cost + oldest->cost, total.seconds + oldest->seconds};
    }
    recent_.erase(recent_.begin(), oldest);
    speed_ = total.cost / total.seconds;
  }

  double target_;
  double budget_ = 1 << 20;  // operations: short even for the interpreter
  double speed_ = 0;
  std::deque<Sample> recent_;
};

}  // namespace quern::runner
