#include "search/stepping_worker.h"

#include <algorithm>

namespace quern::search {

std::optional<runner::PendingLaunch> SteppingWorker::launch(const Interval& offer, u64 budget) {
  const Big taken = stages_.empty() && budget != 0 ? plan(offer, budget) : 0;
  if (stages_.empty()) return std::nullopt;
  Loop* const loop = std::get_if<Loop>(&stages_.front());
  if (loop != nullptr && loop->is_paced && budget == 0) return std::nullopt;
  runner::PendingLaunch pending =
      loop != nullptr ? launch_steps(*loop, budget) : runner::PendingLaunch{std::get<0>(stages_.front())()};
  if (!pending.poll) return std::nullopt;
  if (loop == nullptr || loop->taken == loop->count) stages_.pop_front();
  pending.taken = taken;
  return pending;
}

void SteppingWorker::drop_unfinished() {
  const auto is_paced = [](const auto& stage) { return stage.index() == 1 && std::get<Loop>(stage).is_paced; };
  if (std::ranges::any_of(stages_, is_paced)) stages_.clear();
}

const Compiled* SteppingWorker::kernel(const Bytes& key, std::function<ir::Program()> record) {
  if (!kernels_.contains(key)) kernels_.emplace(key, compile_in_background(device_, key, std::move(record)));
  return kernels_.at(key).is_ready() ? kernels_.at(key).get().get() : nullptr;
}

void SteppingWorker::add_steps(Steps steps) {
  Loop loop{std::move(steps)};
  if (loop.reference) {
    // Any row may be audited, but only the longest is in every launch.
    Words rows = {random_below(loop.launch.area.rows)};
    if (!loop.row_counts.empty() && loop.row_counts[rows[0]] != loop.count) rows.push_back(0);
    for (const u32 row : rows)
      loop.audited_rows.emplace_back(row,
                                     Background<Words>([row, reference = loop.reference] { return reference(row); }));
  }
  stages_.emplace_back(std::move(loop));
}

// Few rows take as long as a block on each compute unit. On a GPU it may be half as long again, since each step waits
// for the one before.
u64 SteppingWorker::occupied_rows(const device::Kernel& kernel, u32 rows) const {
  const u64 block_each = u64(device_->info().compute_units) * kernel.rows_at_once;
  return std::max(round_up<u64>(rows, block_each), device_->info().is_gpu ? block_each * 3 / 2 : 0);
}

u64 SteppingWorker::step_cost(const device::Kernel& kernel, u32 rows) const {
  return occupied_rows(kernel, rows) * count_nodes(kernel.staged[ir::Stage::row].code);
}

runner::PendingLaunch SteppingWorker::launch_steps(Loop& loop, u64 budget) {
  device::Launch launch = loop.launch;
  const u32 before = loop.taken,
            left = std::min(loop.count - before, loop.segment != 0 ? loop.segment - before % loop.segment : ~0u);
  const Words& counts = loop.row_counts;
  u32& rows = launch.area.rows;
  if (!counts.empty() && before != 0)
    rows = u32(std::ranges::partition_point(counts, [&](u32 count) { return count > before; }) - counts.begin());
  const bool are_few = occupied_rows(*launch.kernel, rows) == occupied_rows(*launch.kernel, 1);
  const std::shared_ptr<StepTimer> timer = loop.timer;
  const u64 cost = !timer ? step_cost(*launch.kernel, rows)
                          : 1 + u64(timer->nanoseconds * std::max(1.0, rows / (timer->rows + 1e-9)));

  u64 steps = timer && timer->rows == 0 ? 1 : loop.is_paced ? std::max<u64>(budget / cost, 1) : left;
  if (counts.empty() && left > steps)  // launches of one length, which may be a little over the budget
    steps = divide_up<u64>(left, u64(0.9 + double(left) / double(steps)));
  else if (!counts.empty() && !are_few)  // a row that ends idles, so stop when a sixteenth of them have
    steps = std::clamp<u64>(counts[rows - 1 - rows / 16] - before, divide_up<u64>(steps, 8), steps);
  steps = std::min<u64>(steps, left);
  loop.taken += u32(steps);

  launch.inputs = loop.inputs(before, u32(steps));
  launch.snapshot = loop.on_end && loop.taken == loop.count;
  const auto reached = [&](u32 taken) -> Big {
    return loop.positions.begin + loop.positions.size() * taken / std::max(loop.count, 1u);
  };
  const auto audited = launch.snapshot ? loop.audited_rows : decltype(loop.audited_rows)();
  const auto then = [audited, done = Interval{reached(before), reached(loop.taken)},
                     on_end = launch.snapshot ? loop.on_end : nullptr, state_rows = launch.state->rows, timer, steps,
                     rows = rows](const device::Outcome& outcome, runner::Completion& completion) {
    completion.done = done;
    if (timer) {
      completion.cost = 1 + u64(1e9 * std::max(0.0, outcome.end - outcome.start));
      // A loop may have quick and slow stretches, so its time is slow to fall. In a short launch, it was mostly
      // overhead.
      const double least = steps >= 1000 && rows == timer->rows && timer->steps >= 1000 ? 0.98 * timer->nanoseconds : 0;
      *timer = {std::max(least, double(*completion.cost) / double(steps)), rows, steps};
    }
    for (const auto& [row, expected] : audited)
      check_known_answer(device::row_of(outcome.snapshot, state_rows, row) == expected.get());
    if (on_end) on_end(outcome.snapshot, completion);
  };
  const auto after_host = [audited, poll = submit(*device_, launch, loop.name, then)] {
    return std::ranges::all_of(audited, [](const auto& one) { return one.second.is_ready(); }) ? poll() : std::nullopt;
  };
  // Few rows may take only a third of what was allowed for. Counted in full, they would make the next launch too long.
  const u64 share = are_few && !timer && device_->info().is_gpu ? 3 : 1;
  return {after_host, loop.is_paced ? divide_up(std::max<u64>(steps, 1) * cost, share) : 0};
}

}  // namespace quern::search
