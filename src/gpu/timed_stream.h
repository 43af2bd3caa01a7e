// Batches of commands on a GPU's queues, timed by the GPU's own clock. They are polled in the order of their start.
#pragma once

#include <deque>
#include <optional>

#include "gpu/gpu.h"
#include "gpu/kernel_profile.h"

namespace quern::gpu {

// Whether it finished in time. Drivers' own waits keep a core spinning.
bool wait_for(const GpuEvent& event, double max_seconds = 1e99);

class TimedStream {
 public:
  struct Timing {
    double start, end;       // seconds
    KernelProfiles kernels;  // which share that time as samples of them did
  };

  // A batch is all that goes into that queue between these two. `begin` does nothing while one is open.
  void begin(GpuQueue& queue);
  void end();

  // Calls `enqueue`, which queues one kernel, or a copy if `function` is null. Events cost about as much as short
  // kernels, so only the first call of each name in a batch is timed.
  void run(std::string_view name, const GpuFunction* function, const std::function<void()>& enqueue);
  // For calls that were queued in another way, such as a recording.
  void count(std::string_view name, const GpuFunction* function, u64 calls);
  // Keeps a thing that the open batch uses, until that has been polled.
  void hold(std::shared_ptr<const void> thing) { pending_.back().held.push_back(std::move(thing)); }

  bool empty() const { return pending_.empty(); }
  // The oldest batch, if it has finished.
  std::optional<Timing> poll();
  // Waits for all batches that have ended, or until the device fails. Says whether that was in time.
  bool finish(double max_seconds = 1e99) const noexcept;

 private:
  struct Interval {
    std::unique_ptr<GpuEvent> start{}, end{};
  };
  struct Calls {
    KernelProfile profile;
    Interval sample{};
  };
  struct Batch {
    Interval events;
    std::map<std::string, Calls, std::less<>> kernels{};
    std::vector<std::shared_ptr<const void>> held{};
  };

  Calls& calls_of(std::string_view name, const GpuFunction* function);

  GpuQueue* open_ = nullptr;
  std::deque<Batch> pending_;
  std::map<std::string, double> sampled_seconds_;  // the latest
  std::unique_ptr<GpuEvent> last_end_;
  double clock_ = 0;
};

}  // namespace quern::gpu
