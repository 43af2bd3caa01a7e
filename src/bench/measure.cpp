#include "bench/measure.h"

#include <deque>

#include "base/error.h"
#include "base/executor.h"
#include "base/in_parallel.h"
#include "device/launch.h"

namespace quern::bench {
namespace {

// Passes everything on, and notes which kernel takes the time.
class WatchedDevice : public device::Device {
 public:
  explicit WatchedDevice(std::shared_ptr<device::Device> device) : device_(std::move(device)) {}

  const gpu::DeviceInfo& info() const override { return device_->info(); }
  gpu::Gpu* gpu() override { return device_->gpu(); }
  std::shared_ptr<const device::Kernel> compile(const ir::Program& program) override {
    return device_->compile(program);
  }
  std::shared_ptr<device::State> make_state(u32 rows, u32 words_per_row, const Words& contents) override {
    return device_->make_state(rows, words_per_row, contents);
  }
  void set_overlap(bool allowed) override { device_->set_overlap(allowed); }

  void submit(device::Launch launch) override {
    pending_.push_back(launch.kernel);
    device_->submit(std::move(launch));
  }

  std::optional<device::Outcome> poll() override {
    std::optional<device::Outcome> outcome = device_->poll();
    if (!outcome) return std::nullopt;
    seconds_[pending_.front()] += outcome->end - outcome->start;
    pending_.pop_front();
    return outcome;
  }

  const device::Kernel& busiest_kernel() const {
    return *std::ranges::max_element(seconds_, {}, [](const auto& one) { return one.second; })->first;
  }

 private:
  std::shared_ptr<device::Device> device_;
  std::deque<std::shared_ptr<const device::Kernel>> pending_;
  std::map<std::shared_ptr<const device::Kernel>, double> seconds_;
};

// A job on it gets as far as its first launch.
class RehearsalDevice final : public WatchedDevice {
 public:
  using WatchedDevice::WatchedDevice;

  std::shared_ptr<device::State> make_state(u32 rows, u32 words_per_row, const Words&) override {
    const auto state = std::make_shared<device::State>();
    std::tie(state->rows, state->words_per_row) = std::pair(rows, words_per_row);
    return state;
  }
  void submit(device::Launch) override { throw DeviceError("this is only a rehearsal"); }
};

runner::Result run_silently(runner::Job& job, const runner::MonitoredDevice& monitored,
                            const runner::RunOptions& options) {
  runner::Listener silent;
  Clock clock;
  return run_job(job, {monitored}, options, silent, clock);
}

std::optional<Ceiling> ceiling_for(const Workload& work, const WatchedDevice& device, const gpu::CardLimits& card) {
  if (work.has_own_kernels) return std::nullopt;
  if (work.traffic != 0) return ceiling_of_traffic(work.traffic, work.data_bytes, card);
  const Instructions each = min_instructions(device.busiest_kernel().staged);
  return ceiling_of({each.logic * work.passes, each.all * work.passes}, card);
}

}  // namespace

// A transform times its shapes as it compiles, so it needs the card to itself.
void compile_ahead(const std::vector<Workload>& workloads, const std::shared_ptr<device::Device>& device) {
  in_parallel(workloads.size(), [&](size_t k) {
    const Executor executor;
    if (workloads[k].traffic == 0 && !workloads[k].has_own_kernels)
      run_silently(*workloads[k].make_job(0), {std::make_shared<RehearsalDevice>(device)}, {});
  });
}

Measurement measure(const Workload& work, const runner::MonitoredDevice& monitored,
                    const std::optional<gpu::CardLimits>& card, runner::RunOptions options) {
  const double asked = options.seconds.value_or(work.default_seconds);
  for (double seconds = asked;; seconds = std::max(2 * seconds, 0.01)) {
    options.seconds = work.timing == Timing::whole_job ? std::nullopt : std::optional(seconds);
    const auto device = std::make_shared<WatchedDevice>(monitored.device);
    const runner::Result result = run_silently(*work.make_job(seconds), {device, monitored.sensor}, options);
    if (result.ending == runner::Ending::error) throw Error("{}", result.error);
    const runner::DeviceProfile& profile = result.profiles.at(0);
    const bool is_steady = work.timing == Timing::steady;
    const bool is_short = result.status.rate == 0 || (is_steady && profile.steady_seconds <= asked / 4);
    if (is_short && result.ending == runner::Ending::time) continue;
    const double rate = is_steady && !is_short ? profile.steady_positions / profile.steady_seconds : result.status.rate;
    return {rate * work.units_a_position, card ? ceiling_for(work, *device, *card) : std::nullopt, result.profiles};
  }
}

}  // namespace quern::bench
