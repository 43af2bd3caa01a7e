// The launches of a user's job that are in flight on its one queue, with their times and their kernels' shares.
#pragma once

#include <deque>

#include "api/handles.h"
#include "runner/job.h"

namespace quern::detail {

class Flights {
 public:
  explicit Flights(gpu::GeneralQueue& queue) : queue_(queue) {}

  // A launch is all that is queued between these two.
  void open();
  void close(runner::Completion completion);
  // Queues an operation as part of the open launch.
  void add(const Operation& operation);
  size_t operations() const { return flying_.back().operations; }

  bool empty() const { return flying_.empty(); }
  const gpu::GpuEvent& next_end() const { return *flying_.front().end; }
  // The oldest launch, if it has finished.
  std::optional<runner::Completion> poll();

 private:
  // Events cost about as much as short kernels, so only a kernel's first call in each launch is timed.
  struct Sample {
    gpu::KernelProfile profile;
    std::unique_ptr<gpu::GpuEvent> start, end;
  };

  struct Flight {
    std::unique_ptr<gpu::GpuEvent> start, end{};
    std::map<std::string, Sample, std::less<>> samples{};
    size_t operations = 0;
    runner::Completion completion{};
  };

  gpu::GeneralQueue& queue_;
  std::deque<Flight> flying_;
  std::unique_ptr<gpu::GpuEvent> last_end_;
  double clock_ = 0;
};

}  // namespace quern::detail
