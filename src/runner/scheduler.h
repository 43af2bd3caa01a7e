// All the devices of one process, drawing on one pool of work. One thread drives them, and never waits for any.
#pragma once

#include <list>

#include "runner/dispatcher.h"
#include "runner/sweep.h"

namespace quern::runner {

class Scheduler {
 public:
  Scheduler(Job& job, const std::vector<MonitoredDevice>& monitored, const ThrottleOptions& throttle,
            Listener& listener, std::function<void(Counted)> count);

  ~Scheduler();

  IntervalSet& pool() { return pool_; }

  // Collects and launches. Returns when to call again. A device that fails gives its work back to the pool.
  double step(double now);

  void set_paused(bool paused) { paused_ = paused; }
  void wind_down();

  bool has_worked() const;
  bool has_pending() const;
  bool idle() const;
  // Why the last device failed, once none is left.
  std::optional<std::string> failure() const { return dispatchers_.empty() ? std::optional(failure_) : std::nullopt; }
  double speed() const;

  std::vector<DeviceStatus> status(double now);
  std::vector<DeviceProfile> profiles() const;

 private:
  void step_device(Dispatcher& dispatcher, double now);

  Job& job_;
  const Sweep* sweep_;  // null for a sequential job
  Listener& listener_;
  std::function<void(Counted)> count_;
  std::list<Dispatcher> dispatchers_, failed_;
  IntervalSet pool_;
  std::string failure_;
  bool paused_ = false, ending_ = false;
};

}  // namespace quern::runner
