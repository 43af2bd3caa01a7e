#include "run/crew.h"

#include <mutex>

#include "support/error.h"

namespace quern {

Crew::Crew(Job& job, const std::vector<Equipment>& equipment, const Manners& manners, Listener& listener,
           std::function<void(Counted)> count)
    : job_(job), listener_(listener), count_(std::move(count)) {
  for (const Equipment& one : equipment) lanes_.emplace_back(one, manners);
}

// Releasing a kernel or a buffer waits for the card, perhaps forever, so a lane with launches left is never freed.
Crew::~Crew() {
  static auto& abandoned = *new std::list<Lane>;
  static std::mutex mutex;
  lanes_.splice(lanes_.end(), failed_);
  lanes_.remove_if([](const Lane& lane) { return !lane.in_flight(); });
  const std::lock_guard lock(mutex);
  abandoned.splice(abandoned.end(), lanes_);
}

void Crew::step_lane(Lane& lane, double now) {
  if (!lane.is_open()) lane.open(job_, state_);
  lane.collect(now, [&](Counted counted) {
    if (job_.is_chain() && lanes_.size() > 1) state_ = counted.state;  // for those that stand by
    count_(std::move(counted));
  });
  lane.feed(now, pool_, paused_ || ending_ || job_.goal_met());
}

double Crew::step(double now) {
  double wake = now + 1;
  for (auto lane = lanes_.begin(); lane != lanes_.end();) {
    try {
      step_lane(*lane, now);
      wake = std::min(wake, lane->next_wake(now));
      if (job_.is_chain()) break;  // the others stand by
      ++lane;
    } catch (const DeviceError& error) {
      failure_ = fmt::format("device {} failed: {}", lane->id(), error.what());
      pool_.add(lane->held());
      failed_.splice(failed_.end(), lanes_, lane++);
      if (!lanes_.empty()) listener_.on_warning(failure_ + "; its unconfirmed work goes to the others");
      wake = now;
    }
  }
  return wake;
}

void Crew::wind_down() {
  ending_ = true;
  for (Lane& lane : lanes_)
    if (lane.is_open()) lane.drop_unfinished();
}

bool Crew::has_worked() const { return std::ranges::any_of(lanes_, &Lane::has_worked); }

bool Crew::in_flight() const { return std::ranges::any_of(lanes_, &Lane::in_flight); }

bool Crew::idle() const {
  return std::ranges::all_of(lanes_, [](const Lane& lane) { return !lane.is_open() || lane.idle(); });
}

double Crew::speed() const {
  double total = 0;
  for (const Lane& lane : lanes_) total += lane.speed();
  return total;
}

std::vector<DeviceStatus> Crew::status(double now) {
  std::vector<DeviceStatus> all;
  for (Lane& lane : lanes_) all.push_back(lane.status(now));
  return all;
}

std::vector<DeviceProfile> Crew::profiles() const {
  std::vector<DeviceProfile> all;
  for (const auto* lanes : {&lanes_, &failed_})
    for (const Lane& lane : *lanes) all.push_back(lane.profile());
  return all;
}

}  // namespace quern
