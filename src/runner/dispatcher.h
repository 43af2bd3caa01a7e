// Keeps one device busy: two launches pending, each of the target length. Work counts once an audit vouches for it.
#pragma once

#include <deque>
#include <list>

#include "runner/interval_set.h"
#include "runner/pacer.h"
#include "runner/progress.h"

namespace quern::runner {

struct Counted {
  IntervalSet done;
  std::vector<AnyHit> hits;
  Bytes state;
  std::optional<Big> position{};  // of a sequential job that may go back: replaces all that was done
};

class Dispatcher {
 public:
  Dispatcher(MonitoredDevice monitored, const ThrottleOptions& throttle);

  const std::string& id() const { return profile_.id; }
  void open(Job& job);
  bool is_open() const { return worker_ != nullptr; }

  // Collects what has finished, and passes on what now counts.
  void collect(double now, IntervalSet& pool, const std::function<void(Counted)>& count);
  // Launches what it can. With `resting`, it only gets its work so far audited.
  void feed(double now, IntervalSet& pool, bool resting);
  void drop_unfinished() { worker_->drop_unfinished(); }

  // After it has failed: dispatchers for the devices that take its place, if any do.
  std::list<Dispatcher> substitutes(const Warn& warn) const;

  double next_wake(double now) const;
  bool has_worked() const { return has_worked_; }
  bool has_pending() const { return !pending_.empty(); }
  bool idle() const { return pending_.empty() && !unaudited_ && !worker_->busy(); }
  // Taken from the pool, and not yet counted.
  const IntervalSet& held() const { return held_; }
  // Positions a second, while it runs.
  double speed() const { return speed_ != 0 ? speed_ : rate_; }

  DeviceStatus status(double now);
  const DeviceProfile& profile() const { return profile_; }

 private:
  struct Queued : PendingLaunch {
    double submitted;
  };

  void record(const Completion& completion, const Queued& launch, double now);
  void watch_for_hang(double now);
  void read_sensor(double now);

  MonitoredDevice monitored_;
  ThrottleOptions throttle_;
  double slice_;
  Pacer pacer_;
  std::unique_ptr<Worker> worker_;

  std::deque<Queued> pending_;  // the launch queue of every kind of work; they complete in order
  IntervalSet held_;
  Counted provisional_;
  bool unaudited_ = false;  // some work was launched after the last audit was asked for
  bool has_worked_ = false, wants_to_launch_ = false, too_hot_ = false;

  // By the runner's clock.
  double last_audit_ = 0, last_completion_ = 0, last_look_ = 0, last_reading_ = -1e9, rest_until_ = 0;
  double waited_ = 0, overlap_from_ = 0;
  double last_end_ = -1e18;  // by the device's clock, as is the next
  std::optional<double> steady_from_;

  double speed_ = 0, rate_ = 0, launch_seconds_ = 0;
  double window_start_ = 0, window_positions_ = 0;
  gpu::Reading reading_;
  DeviceProfile profile_;
};

}  // namespace quern::runner
