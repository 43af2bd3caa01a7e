// Work whose rows keep their state on the device through many launches, each of as many steps as suit its budget. The
// host takes a row of each batch through the same steps, and the batch counts only if the two agree.
#pragma once

#include <deque>
#include <map>
#include <random>
#include <variant>

#include "search/checked_launch.h"
#include "search/planner.h"

namespace quern::search {

// For loops whose cost the IR cannot tell: how long a step took in the last launch. A worker's loops all have one, or
// none has, since its budget is then in nanoseconds.
struct StepTimer {
  double nanoseconds = 0;
  u32 rows = 0;
  u64 steps = 0;
};

// The loop of one batch.
struct Steps {
  std::string name;       // for the profile
  device::Launch launch;  // with the kernel, the state, the rows and any tables
  u32 count;
  Words row_counts{};  // if some rows end sooner: the steps of each, from the most to the fewest
  std::function<Words(u32 taken, u32 steps)> inputs = [](u32, u32 steps) { return Words{steps}; };
  Interval positions{};  // of the job, which are done bit by bit with the launches
  bool is_paced = true;  // or else so short that one launch takes it, whatever the budget

  u32 segment = 0;  // if not 0, no launch crosses a multiple of this
  std::shared_ptr<StepTimer> timer{};

  // If given, a random row of the last state must be what this says. It runs on another thread, so it must own what it
  // uses, and share no code with the kernel.
  std::function<Words(u32 row)> reference{};
  std::function<void(const Words& state, runner::Completion&)> on_end{};
};

class SteppingWorker : public runner::Worker {
 public:
  explicit SteppingWorker(std::shared_ptr<device::Device> device) : device_(std::move(device)) {}

  std::optional<runner::PendingLaunch> launch(const Interval& offer, u64 budget) override;
  bool busy() const override { return !stages_.empty(); }
  // A batch whose steps have all been launched is finished.
  void drop_unfinished() override;

 protected:
  // Called when all stages have been launched. Adds the next ones, and says how many positions of the offer they take.
  // If that is any, the first must be able to launch at once.
  virtual Big plan(const Interval& offer, u64 budget) = 0;

  // Stages run in order. This kind submits one short launch, or gives no Poll if it has to wait.
  void add_stage(std::function<runner::Poll()> stage) { stages_.emplace_back(std::move(stage)); }
  void add_steps(Steps steps);

  // Null while it compiles. The first call with a key starts that, and `record` runs on another thread.
  const Compiled* kernel(const Bytes& key, std::function<ir::Program()> record);
  // In the unit of the budget.
  u64 step_cost(const device::Kernel& kernel, u32 rows) const;
  u32 random_below(u32 limit) { return u32(random_() % limit); }

  const std::shared_ptr<device::Device> device_;
  std::mt19937_64 random_{std::random_device()()};

 private:
  struct Loop : Steps {
    std::vector<std::pair<u32, Background<Words>>> audited_rows{};
    u32 taken = 0;
  };

  runner::PendingLaunch launch_steps(Loop& loop, u64 budget);
  u64 occupied_rows(const device::Kernel& kernel, u32 rows) const;

  std::deque<std::variant<std::function<runner::Poll()>, Loop>> stages_;
  std::map<Bytes, Compiling> kernels_;
};

}  // namespace quern::search
