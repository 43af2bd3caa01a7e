#include "runner/dispatcher.h"

#include <cmath>
#include <utility>

#include "base/error.h"

namespace quern::runner {
namespace {

constexpr double cooling_celsius = 5;
constexpr size_t max_pending_launches = 13;  // short ones are not paced, and each keeps its tables
constexpr double least_between_audits = 0.01;

double default_slice(const gpu::DeviceInfo& device, const ThrottleOptions& throttle) {
  const double longest = device.has_watchdog ? 0.01 : 0.05;
  return throttle.expected_seconds ? std::clamp(throttle.expected_seconds(device) / 16, 0.001, longest) : longest;
}

}  // namespace

Dispatcher::Dispatcher(MonitoredDevice monitored, const ThrottleOptions& throttle)
    : monitored_(std::move(monitored)),
      throttle_(throttle),
      slice_(throttle.slice.value_or(default_slice(monitored_.device->info(), throttle))),
      pacer_(slice_),
      profile_{.id = monitored_.device->info().id, .target_seconds = slice_} {
  if (throttle.max_celsius && !monitored_.sensor().celsius)
    throw Error("no temperature sensor of {} can be read, so --max-temp could not protect it", id());
}

void Dispatcher::open(Job& job) { worker_ = job.open(monitored_.device); }

std::list<Dispatcher> Dispatcher::substitutes(const Warn& warn) const {
  std::list<Dispatcher> all;
  if (monitored_.open_substitutes)
    for (const MonitoredDevice& one : monitored_.open_substitutes(warn)) all.emplace_back(one, throttle_);
  return all;
}

void Dispatcher::collect(double now, IntervalSet& pool, const std::function<void(Counted)>& count) {
  while (!pending_.empty()) {
    std::optional<Completion> completion = pending_.front().poll();
    if (!completion) break;
    record(*completion, pending_.front(), now);
    pending_.pop_front();
    held_.remove(completion->undone);
    pool.add(completion->undone);
    provisional_.done.add(completion->done);
    std::ranges::move(completion->hits, std::back_inserter(provisional_.hits));
    if (!completion->audited || (provisional_.done.empty() && !completion->position)) continue;
    provisional_.position = std::move(completion->position);
    provisional_.state = std::move(completion->state);
    held_.remove(provisional_.done);
    monitored_.open_substitutes = nullptr;
    count(std::exchange(provisional_, {}));
  }
  watch_for_hang(now);
}

void Dispatcher::record(const Completion& completion, const Queued& launch, double now) {
  // A launch's length is the gap between completions, since it starts while the one before still runs.
  const double seconds = std::max(0.0, completion.end - std::max(completion.start, last_end_));
  last_completion_ = now;
  waited_ = 0;
  window_positions_ += completion.done.size().get_d();
  if (!completion.done.empty()) {
    if (steady_from_) profile_.steady_positions += completion.done.size().get_d();
    steady_from_ = steady_from_.value_or(completion.end);
    profile_.steady_seconds = std::max(profile_.steady_seconds, completion.end - *steady_from_);
  }

  for (const auto& [name, part] : completion.kernels) {
    gpu::KernelProfile& kernel = profile_.kernels[name];
    kernel = {kernel.calls + part.calls, kernel.seconds + (completion.kernels.size() == 1 ? seconds : part.seconds),
              part.registers, part.occupancy};
  }
  if (launch.cost == 0) return;

  last_end_ = std::max(last_end_, completion.end);
  const bool overtook = profile_.settled_launches != 0 && launch.cost > pacer_.budget() / 2 &&
                        seconds < 0.7 * pacer_.expected_seconds(launch.cost);
  if (overtook) overlap_from_ = now + 200 * slice_;
  monitored_.device->set_overlap(now >= overlap_from_);
  pacer_.observe(completion.cost.value_or(launch.cost), seconds);
  launch_seconds_ = seconds;
  if (!completion.done.empty()) speed_ = completion.done.size().get_d() / std::max(seconds, 1e-4);
  rest_until_ = throttle_.duty < 1 ? launch.submitted + seconds / throttle_.duty : 0;

  const bool on_target = std::abs(seconds - slice_) <= 0.1 * slice_;
  if (!on_target && profile_.settled_launches == 0) return;
  ++profile_.settled_launches;
  profile_.launches_on_target += u64(on_target);
  profile_.longest_seconds = std::max(profile_.longest_seconds, seconds);
}

// Time in which we did not look, as when the laptop slept, is not held against the device.
void Dispatcher::watch_for_hang(double now) {
  waited_ = pending_.empty() ? 0 : waited_ + std::min(now - last_look_, 1.0);
  last_look_ = now;
  if (waited_ > 60 + 20 * slice_) throw DeviceError("a launch has not finished in {:.0f} s", waited_);
}

void Dispatcher::read_sensor(double now) {
  if (now - last_reading_ < 1) return;
  last_reading_ = now;
  reading_ = monitored_.sensor();
  if (!throttle_.max_celsius) return;
  if (!reading_.celsius) throw DeviceError("its temperature can no longer be read");
  too_hot_ = too_hot_ ? *reading_.celsius > *throttle_.max_celsius - cooling_celsius
                      : *reading_.celsius >= *throttle_.max_celsius;
}

void Dispatcher::feed(double now, IntervalSet& pool, bool resting) {
  if (throttle_.max_celsius) read_sensor(now);
  resting |= too_hot_;
  if (now - window_start_ >= 1 && has_worked_ && (window_positions_ != 0 || pending_.empty())) {
    rate_ = std::exchange(window_positions_, 0) / (now - window_start_);
    window_start_ = now;
  }
  while (pending_.size() < max_pending_launches) {
    // Hits are shown only once they count, so they call for an audit soon.
    const double patience = std::min(throttle_.audit_every, provisional_.hits.empty() ? 1e9 : least_between_audits);
    const bool due = resting || pool.empty() || now - last_audit_ >= patience;
    if (unaudited_ && due) {
      worker_->request_audit();
      unaudited_ = false;
      last_audit_ = now;
    }
    // Two small launches would be over before the host had made the next.
    const auto paced = std::ranges::count_if(pending_, [&](const PendingLaunch& launch) {
      return launch.cost > (launch.is_independent && throttle_.duty == 1 ? pacer_.budget() / 16 : 0);
    });
    const bool has_room = paced < (throttle_.duty < 1 ? 1 : 2) && now >= rest_until_ && !resting;
    const Interval offer = has_room ? pool.first() : Interval{};
    wants_to_launch_ = has_room && (!offer.empty() || worker_->busy());
    std::optional<PendingLaunch> launched = worker_->launch(offer, has_room ? pacer_.budget() : 0);
    if (!launched) break;

    const Interval taken{offer.begin, offer.begin + launched->taken};
    pool.remove(taken);
    held_.add(taken);
    pending_.push_back({std::move(*launched), now});
    if (pending_.back().cost == 0) continue;
    unaudited_ = true;
    if (!std::exchange(has_worked_, true)) window_start_ = now;
  }
  // The first reading loads a library. Now, while the kernel compiles, that holds nothing up.
  if (last_reading_ < 0) read_sensor(now);
}

// With a second launch queued there is no hurry, and waking is most of the host's work. So look once a launch, a
// little earlier each time, and after a look that came too soon wait a good while.
double Dispatcher::next_wake(double now) const {
  double wake = rest_until_ > now ? rest_until_ : now + 1;
  if (wants_to_launch_) wake = now + std::clamp((now - last_completion_) / 8, 1e-4, 5e-3);
  if (pending_.empty()) return wake;
  const double started = std::max(last_completion_, pending_.front().submitted);
  const double early = throttle_.duty < 1 || pending_.size() == 1 ? 1 : 0.98;
  const double expected = started + early * std::min(1.1 * slice_, pacer_.expected_seconds(pending_.front().cost));
  const double again = now + std::clamp((now - started) / (early < 1 ? 5 : 20), 1e-4, std::max(slice_ / 4, 1e-4));
  return std::min(wake, std::max(expected, again));
}

DeviceStatus Dispatcher::status(double now) {
  if (!throttle_.max_celsius) read_sensor(now);
  const double early_rate = window_positions_ / std::max(now - window_start_, 1e-3);
  return {id(), rate_ > 0 ? rate_ : early_rate, launch_seconds_, reading_, too_hot_};
}

}  // namespace quern::runner
