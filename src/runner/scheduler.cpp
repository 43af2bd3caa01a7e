#include "runner/scheduler.h"

#include "base/error.h"
#include "base/executor.h"

namespace quern::runner {

Scheduler::Scheduler(Job& job, const std::vector<MonitoredDevice>& monitored, const ThrottleOptions& throttle,
                     Listener& listener, std::function<void(Counted)> count)
    : job_(job), sweep_(dynamic_cast<Sweep*>(&job)), listener_(listener), count_(std::move(count)) {
  for (const MonitoredDevice& one : monitored) dispatchers_.emplace_back(one, throttle);
}

// Freeing a kernel or a buffer waits for the device's launches, perhaps for ever.
Scheduler::~Scheduler() {
  dispatchers_.splice(dispatchers_.end(), failed_);
  dispatchers_.remove_if([](const Dispatcher& dispatcher) { return !dispatcher.has_pending(); });
  if (!dispatchers_.empty()) Executor::release(std::make_shared<std::list<Dispatcher>>(std::move(dispatchers_)));
}

void Scheduler::step_device(Dispatcher& dispatcher, double now) {
  if (!dispatcher.is_open()) dispatcher.open(job_);
  dispatcher.collect(now, pool_, count_);
  dispatcher.feed(now, pool_, paused_ || ending_ || (sweep_ != nullptr && sweep_->goal_met()));
}

double Scheduler::step(double now) {
  double wake = now + 1;
  for (auto dispatcher = dispatchers_.begin(); dispatcher != dispatchers_.end();) {
    try {
      step_device(*dispatcher, now);
      wake = std::min(wake, dispatcher->next_wake(now));
      if (sweep_ == nullptr) break;  // the others stand by
      ++dispatcher;
    } catch (const DeviceError& error) {
      failure_ = fmt::format("device {} failed: {}", dispatcher->id(), error.what());
      pool_.add(dispatcher->held());
      failed_.splice(failed_.end(), dispatchers_, dispatcher++);
      std::list<Dispatcher> substitutes;
      if (!ending_)
        substitutes = failed_.back().substitutes([&](const std::string& text) { listener_.on_warning(text); });
      if (!substitutes.empty())
        listener_.on_warning(fmt::format("{}; using {} instead", failure_, substitutes.front().id()));
      else if (!dispatchers_.empty())
        listener_.on_warning(failure_ + "; its unconfirmed work goes to the others");
      dispatchers_.splice(dispatchers_.end(), substitutes);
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

bool Scheduler::has_pending() const { return std::ranges::any_of(dispatchers_, &Dispatcher::has_pending); }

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
