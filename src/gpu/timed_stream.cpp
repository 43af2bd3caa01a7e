#include "gpu/timed_stream.h"

#include <algorithm>
#include <utility>

#include "base/clock.h"

namespace quern::gpu {

bool wait_for(const GpuEvent& event, double max_seconds) {
  Clock clock;
  for (const double start = clock.now(); !event.finished();) {
    const double now = clock.now();
    if (now - start > max_seconds) return false;
    clock.sleep_until(now + std::clamp((now - start) / 16, 5e-5, 5e-3));
  }
  return true;
}

void TimedStream::begin(GpuQueue& queue) {
  if (open_ != nullptr) return;
  pending_.push_back({{queue.mark()}});
  open_ = &queue;
}

void TimedStream::end() { pending_.back().events.end = std::exchange(open_, nullptr)->mark(); }

TimedStream::Calls& TimedStream::calls_of(std::string_view name, const GpuFunction* function) {
  auto& kernels = pending_.back().kernels;
  if (const auto known = kernels.find(name); known != kernels.end()) return known->second;
  const KernelProfile none =
      function != nullptr ? KernelProfile{0, 0, function->registers, function->occupancy} : KernelProfile{};
  return kernels.emplace(name, Calls{none}).first->second;
}

void TimedStream::run(std::string_view name, const GpuFunction* function, const std::function<void()>& enqueue) {
  Calls& calls = calls_of(name, function);
  ++calls.profile.calls;
  if (calls.sample.end) return enqueue();
  calls.sample.start = open_->mark();
  enqueue();
  calls.sample.end = open_->mark();
}

void TimedStream::count(std::string_view name, const GpuFunction* function, u64 calls) {
  if (calls != 0) calls_of(name, function).profile.calls += calls;
}

std::optional<TimedStream::Timing> TimedStream::poll() {
  if (pending_.empty() || !pending_.front().events.end || !pending_.front().events.end->finished()) return std::nullopt;
  Batch batch = std::move(pending_.front());
  pending_.pop_front();
  const double seconds = batch.events.end->seconds_since(*batch.events.start);
  // Drivers give short differences precisely, so the clock is their running sum.
  clock_ += last_end_ ? batch.events.end->seconds_since(*last_end_) : seconds;
  last_end_ = std::move(batch.events.end);

  Timing timing{clock_ - seconds, clock_, {}};
  double estimate = 1e-12;
  for (auto& [name, calls] : batch.kernels) {
    double& each = sampled_seconds_[name];
    if (calls.sample.end) each = calls.sample.end->seconds_since(*calls.sample.start);
    estimate += calls.profile.seconds = each * double(calls.profile.calls);
  }
  for (const auto& [name, calls] : batch.kernels) (timing.kernels[name] = calls.profile).seconds *= seconds / estimate;
  return timing;
}

bool TimedStream::finish(double max_seconds) const noexcept {
  try {
    return std::ranges::all_of(
        pending_, [&](const Batch& batch) { return !batch.events.end || wait_for(*batch.events.end, max_seconds); });
  } catch (const std::exception&) {
    return true;
  }
}

}  // namespace quern::gpu
