#include "api/flights.h"

namespace quern::detail {

void Flights::open() { flying_.push_back({queue_.mark()}); }

void Flights::close(runner::Completion completion) {
  flying_.back().end = queue_.mark();
  flying_.back().completion = std::move(completion);
}

void Flights::add(const Operation& operation) {
  Flight& flight = flying_.back();
  ++flight.operations;
  if (const auto known = flight.samples.find(operation.name); known != flight.samples.end()) {
    ++known->second.profile.calls;
    return operation.enqueue();
  }
  Sample sample{{.calls = 1}, queue_.mark(), nullptr};
  if (operation.kernel != nullptr) {
    sample.profile.registers = operation.kernel->thing->registers;
    sample.profile.occupancy = operation.kernel->thing->occupancy;
  }
  operation.enqueue();
  sample.end = queue_.mark();
  flight.samples.emplace(operation.name, std::move(sample));
}

std::optional<runner::Completion> Flights::poll() {
  if (flying_.empty() || !flying_.front().end->finished()) return std::nullopt;
  Flight flight = std::move(flying_.front());
  flying_.pop_front();
  const double seconds = flight.end->seconds_since(*flight.start);
  clock_ += last_end_ ? flight.end->seconds_since(*last_end_) : seconds;
  last_end_ = std::move(flight.end);
  runner::Completion& completion = flight.completion;
  std::tie(completion.start, completion.end) = std::pair(clock_ - seconds, clock_);

  double estimate = 1e-12;
  for (auto& [name, sample] : flight.samples)
    estimate += sample.profile.seconds = sample.end->seconds_since(*sample.start) * double(sample.profile.calls);
  for (auto& [name, sample] : flight.samples) (completion.kernels[name] = sample.profile).seconds *= seconds / estimate;
  return std::move(completion);
}

}  // namespace quern::detail
