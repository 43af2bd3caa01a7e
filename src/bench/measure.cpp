#include "bench/measure.h"

#include <deque>

#include "support/error.h"
#include "table/in_parallel.h"

namespace quern {
namespace {

// Passes everything on, and notes which kernel takes the time.
class WatchedDevice : public Device {
 public:
  explicit WatchedDevice(std::shared_ptr<Device> device) : device_(std::move(device)) {}

  const DeviceInfo& info() const override { return device_->info(); }
  Gpu* gpu() override { return device_->gpu(); }
  std::shared_ptr<const Kernel> compile(const Program& program) override { return device_->compile(program); }
  std::shared_ptr<State> make_state(u32 rows, u32 words_per_row, const Words& contents) override {
    return device_->make_state(rows, words_per_row, contents);
  }
  void set_overlap(bool allowed) override { device_->set_overlap(allowed); }

  void submit(Launch launch) override {
    flying_.push_back(launch.kernel);
    device_->submit(std::move(launch));
  }

  std::optional<Outcome> poll() override {
    std::optional<Outcome> outcome = device_->poll();
    if (!outcome) return std::nullopt;
    seconds_[flying_.front()] += outcome->end - outcome->start;
    flying_.pop_front();
    return outcome;
  }

  const Kernel& busiest_kernel() const {
    return *std::ranges::max_element(seconds_, {}, [](const auto& one) { return one.second; })->first;
  }

 private:
  std::shared_ptr<Device> device_;
  std::deque<std::shared_ptr<const Kernel>> flying_;
  std::map<std::shared_ptr<const Kernel>, double> seconds_;
};

// A job on it gets as far as its first launch.
class RehearsalDevice final : public WatchedDevice {
 public:
  using WatchedDevice::WatchedDevice;

  std::shared_ptr<State> make_state(u32 rows, u32 words_per_row, const Words&) override {
    const auto state = std::make_shared<State>();
    std::tie(state->rows, state->words_per_row) = std::pair(rows, words_per_row);
    return state;
  }
  void submit(Launch) override { throw DeviceError("this is only a rehearsal"); }
};

Result run_silently(Job& job, const Equipment& equipment, const RunOptions& options) {
  Listener silent;
  Clock clock;
  return run_job(job, {equipment}, options, silent, clock);
}

std::optional<Ceiling> ceiling_for(const Workload& work, const WatchedDevice& device, const CardLimits& card) {
  if (work.traffic != 0) return ceiling_of_traffic(work.traffic, work.data_bytes, card);
  const Instructions each = fewest_instructions(device.busiest_kernel().staged);
  return ceiling_of({each.logic * work.passes, each.all * work.passes}, card);
}

}  // namespace

// A transform times its shapes as it compiles, so it needs the card to itself.
void compile_ahead(const std::vector<Workload>& workloads, const std::shared_ptr<Device>& device) {
  in_parallel(workloads.size(), [&](size_t k) {
    if (workloads[k].traffic == 0)
      run_silently(*workloads[k].make_job(0), {std::make_shared<RehearsalDevice>(device)}, {});
  });
}

Measurement measure(const Workload& work, const Equipment& equipment, const std::optional<CardLimits>& card,
                    RunOptions options) {
  const double asked = options.seconds.value_or(work.usual_seconds);
  for (double seconds = asked;; seconds = std::max(2 * seconds, 0.01)) {
    options.seconds = work.timing == Timing::whole_job ? std::nullopt : std::optional(seconds);
    const auto device = std::make_shared<WatchedDevice>(equipment.device);
    const Result result = run_silently(*work.make_job(seconds), {device, equipment.sensor}, options);
    if (result.ending == Ending::error) throw Error("{}", result.error);
    const DeviceProfile& profile = result.profiles.at(0);
    const bool is_steady = work.timing == Timing::steady;
    const bool is_short = result.status.rate == 0 || (is_steady && profile.steady_seconds <= asked / 4);
    if (is_short && result.ending == Ending::time) continue;
    const double rate = is_steady && !is_short ? profile.steady_positions / profile.steady_seconds : result.status.rate;
    return {rate * work.units_a_position, card ? ceiling_for(work, *device, *card) : std::nullopt, result.profiles};
  }
}

}  // namespace quern
