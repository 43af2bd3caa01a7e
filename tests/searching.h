// What the tests of searches share.
#pragma once

#include "device/cpu.h"
#include "harness.h"
#include "run/runner.h"
#include "search/grid.h"
#include "space/pattern_space.h"

namespace quern::test {

inline std::shared_ptr<PatternSpace> space_of(const std::string& pattern) {
  return std::make_shared<PatternSpace>(std::vector<Pattern>{parse_pattern(pattern, {})});
}

// The candidates as a search visits them, in launches of uneven size.
inline std::vector<Bytes> walk_through(const Space& space, const std::function<Walk(const Box&)>& walk_of,
                                       size_t table_bytes, size_t most_cells) {
  std::vector<Bytes> texts;
  for (Big index = 0; index < space.size();) {
    PlacedBox placed = space.box_at(index);
    Walk walk = walk_of(placed.box);
    narrow(placed, walk, index, table_bytes);
    const Grid grid(placed.box, walk);
    const Patch patch = grid.patch_at(index - placed.first, 1 + texts.size() * 7 % most_cells);
    for (u32 cell = 0; cell < patch.area.cells(); ++cell)
      texts.push_back(grid.candidate(patch.sheet, patch.area.first_row + cell / patch.area.columns,
                                     patch.area.first_column + cell % patch.area.columns));
    index += patch.area.cells();
  }
  return texts;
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
