#include "runner/scheduler.h"

#include <mutex>

#include "base/error.h"

namespace quern::runner {

Scheduler::Scheduler(Job& job, const std::vector<MonitoredDevice>& monitored, const ThrottleOptions& throttle,
                     Listener& listener, std::function<void(Counted)> count)
    : job_(job), listener_(listener), count_(std::move(count)) {
  for (const MonitoredDevice& one : monitored) dispatchers_.emplace_back(one, throttle);
}

// Releasing a kernel or a buffer waits for the card, perhaps forever, so a lane with launches left is never freed.
Scheduler::~Scheduler() {
  static auto& abandoned = *new std::list<Dispatcher>;
  static std::mutex mutex;
  dispatchers_.splice(dispatchers_.end(), failed_);
  dispatchers_.remove_if([](const Dispatcher& dispatcher) { return !dispatcher.in_flight(); });
  const std::lock_guard lock(mutex);
  abandoned.splice(abandoned.end(), dispatchers_);
}

void Scheduler::step_device(Dispatcher& dispatcher, double now) {
  if (!dispatcher.is_open()) dispatcher.open(job_, state_);
  dispatcher.collect(now, [&](Counted counted) {
    if (job_.is_chain() && dispatchers_.size() > 1) state_ = counted.state;  // for those that stand by
    count_(std::move(counted));
  });
  dispatcher.feed(now, pool_, paused_ || ending_ || job_.goal_met());
}

double Scheduler::step(double now) {
  double wake = now + 1;
  for (auto dispatcher = dispatchers_.begin(); dispatcher != dispatchers_.end();) {
    try {
      step_device(*dispatcher, now);
      wake = std::min(wake, dispatcher->next_wake(now));
      if (job_.is_chain()) break;  // the others stand by
      ++dispatcher;
    } catch (const DeviceError& error) {
      failure_ = fmt::format("device {} failed: {}", dispatcher->id(), error.what());
      pool_.add(dispatcher->held());
      failed_.splice(failed_.end(), dispatchers_, dispatcher++);
      if (!dispatchers_.empty()) listener_.on_warning(failure_ + "; its unconfirmed work goes to the others");
      wake = now;
    }
  }
  return wake;
}

void Scheduler::wind_down() {
  ending_ = true;
  for (Dispatcher& dispatcher : dispatchers_)
    if (dispatcher.is_open()) dispatcher.drop_unfinished();
}

bool Scheduler::has_worked() const { return std::ranges::any_of(dispatchers_, &Dispatcher::has_worked); }

bool Scheduler::in_flight() const { return std::ranges::any_of(dispatchers_, &Dispatcher::in_flight); }

bool Scheduler::idle() const {
  return std::ranges::all_of(dispatchers_,
                             [](const Dispatcher& dispatcher) { return !dispatcher.is_open() || dispatcher.idle(); });
}

double Scheduler::speed() const {
  double total = 0;
  for (const Dispatcher& dispatcher : dispatchers_) total += dispatcher.speed();
  return total;
}

std::vector<DeviceStatus> Scheduler::status(double now) {
  std::vector<DeviceStatus> all;
  for (Dispatcher& dispatcher : dispatchers_) all.push_back(dispatcher.status(now));
  return all;
}

std::vector<DeviceProfile> Scheduler::profiles() const {
  std::vector<DeviceProfile> all;
  for (const auto* dispatchers : {&dispatchers_, &failed_})
    for (const Dispatcher& dispatcher : *dispatchers) all.push_back(dispatcher.profile());
  return all;
}

}  // namespace quern::runner
