// What the tests of searches share.
#pragma once

#include "device/cpu.h"
#include "harness.h"
#include "run/runner.h"
#include "space/pattern_space.h"

namespace quern::test {

inline std::shared_ptr<PatternSpace> space_of(const std::string& pattern) {
  return std::make_shared<PatternSpace>(std::vector<Pattern>{parse_pattern(pattern, {})});
}

inline Result run(Job& job, const std::vector<std::shared_ptr<Device>>& devices, Recorder& recorder,
                  const RunOptions& options = {}) {
  std::vector<Equipment> equipment;
  for (const auto& device : devices) equipment.push_back({device});
  Clock clock;
  return run_job(job, equipment, options, recorder, clock);
}

inline std::shared_ptr<Device> cpu() { return open_cpu(chosen_isa()); }

// A real device whose outcomes are spoiled from some launch on.
class FaultyDevice final : public Device {
 public:
  using Fault = std::function<void(Outcome&)>;

  FaultyDevice(Fault fault, int sound_launches) : fault_(std::move(fault)), sound_launches_(sound_launches) {}

  const DeviceInfo& info() const override { return real_->info(); }
  std::shared_ptr<const Kernel> compile(const Program& program) override { return real_->compile(program); }
  std::shared_ptr<State> make_state(u32 rows, u32 words, const Words& contents) override {
    return real_->make_state(rows, words, contents);
  }
  void submit(Launch launch) override { real_->submit(std::move(launch)); }

  std::function<bool()> is_stalled = [] { return false; };

  std::optional<Outcome> poll() override {
    if (is_stalled()) return std::nullopt;
    auto outcome = real_->poll();
    if (outcome && sound_launches_-- <= 0) fault_(*outcome);
    return outcome;
  }

 private:
  std::shared_ptr<Device> real_ = cpu();
  Fault fault_;
  int sound_launches_;
};

}  // namespace quern::test
