// What the tests of searches share.
#pragma once

#include "device/cpu.h"
#include "keyspace/pattern_space.h"
#include "runner/runner.h"
#include "search/index_split.h"
#include "support/harness.h"

namespace quern::test {

using namespace device;
using namespace gpu;
using namespace ir;
using namespace keyspace;
using namespace runner;
using namespace search;

inline std::shared_ptr<PatternSpace> space_of(const std::string& pattern) {
  return std::make_shared<PatternSpace>(std::vector<Pattern>{parse_pattern(pattern, {})});
}

// The candidates as a search visits them, in launches of uneven size.
inline std::vector<Bytes> walk_through(const Space& space, const std::function<EnumerationOrder(const Mask&)>& order_of,
                                       size_t table_bytes, size_t max_cells) {
  std::vector<Bytes> texts;
  for (Big index = 0; index < space.size();) {
    PlacedMask placed = space.mask_at(index);
    EnumerationOrder order = order_of(placed.mask);
    narrow(placed, order, index, table_bytes);
    const IndexSplit split(placed.mask, order);
    const LaunchRange range = split.range_at(index - placed.first, 1 + texts.size() * 7 % max_cells);
    for (u32 cell = 0; cell < range.area.cells(); ++cell)
      texts.push_back(split.candidate(range.base, range.area.first_row + cell / range.area.columns,
                                      range.area.first_column + cell % range.area.columns));
    index += range.area.cells();
  }
  return texts;
}

template <class AnyJob>
Result run(AnyJob& job, const std::vector<std::shared_ptr<Device>>& devices, Recorder& recorder,
           const RunOptions& options = {}) {
  std::vector<MonitoredDevice> monitored;
  for (const auto& device : devices) monitored.push_back({device});
  recorder.take_hits_of(job);
  Clock clock;
  return run_job(job, monitored, options, recorder, clock);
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
