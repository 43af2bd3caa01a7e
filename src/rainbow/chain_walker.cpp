#include "rainbow/chain_walker.h"

#include <algorithm>

#include "base/error.h"
#include "search/reports.h"

namespace quern::rainbow {

std::optional<u32> ChainWalker::wave(const std::shared_ptr<const Keyspace>& keyspace) {
  const auto compile = [device = device_, keyspace, kind = kind_] {
    return device->compile(chain_program(*keyspace, kind));
  };
  const auto& kernel = kernels_.try_emplace(keyspace->identity(), compile).first->second;
  if (!kernel.is_ready()) return std::nullopt;
  const double occupancy = kernel.get()->occupancy != 0 ? kernel.get()->occupancy : 0.5;
  const gpu::DeviceInfo& info = device_->info();
  return info.compute_units * round_up(info.is_gpu ? u32(2048 * occupancy) : 128, kernel.get()->rows_at_once);
}

void ChainWalker::reserve(u32 rows) {
  if (!state_) state_ = device_->make_state(rows, chain_state_words, {});
}

void ChainWalker::add(SegmentBatch batch) {
  require(batch.rows != 0 && batch.rows <= capacity(), "a batch does not fit its state");
  Work work{.batch = {}, .launch = chain_launch(*batch.keyspace)};
  work.launch.kernel = kernels_.at(batch.keyspace->identity()).get();
  work.launch.state = state_;
  if (kind_ == Segments::listed) work.launch.tables[0] = std::make_shared<Words>(segment_table(batch.segments));

  // Any row may be audited, but only the longest is in every launch.
  Words rows = {u32(random_() % batch.rows)};
  if (kind_ == Segments::listed && batch.segments[rows[0]].steps != batch.segments[0].steps) rows.push_back(0);
  for (const u32 row : rows) {
    ChainSegment segment = batch.segments[kind_ == Segments::listed ? row : 0];
    if (kind_ == Segments::counted) segment.index += row;
    work.audits.push_back(
        {row, Background<u64>([keyspace = batch.keyspace, segment] { return keyspace->end_of(segment); })});
  }
  work.batch = std::move(batch);
  waiting_.push_back(std::make_shared<Work>(std::move(work)));
}

// Few rows take as long as a block on each compute unit. On a GPU it may be half as long again, since each step waits
// for the one before.
u64 ChainWalker::occupied_rows(const device::Kernel& kernel, u32 rows) const {
  const u64 block_each = u64(device_->info().compute_units) * kernel.rows_at_once;
  return std::max(round_up<u64>(rows, block_each), device_->info().is_gpu ? block_each * 3 / 2 : 0);
}

u64 ChainWalker::launch(u64 budget) {
  Work& work = *waiting_.front();
  const std::vector<ChainSegment>& segments = work.batch.segments;
  const device::Kernel& kernel = *work.launch.kernel;
  const u32 before = work.taken, longest = segments[0].steps;
  const auto goes_on = [&](const ChainSegment& segment) { return segment.steps > before; };
  const u32 rows = kind_ == Segments::counted || before == 0
                       ? work.batch.rows
                       : u32(std::ranges::partition_point(segments, goes_on) - segments.begin());

  const u64 step_cost = occupied_rows(kernel, rows) * count_nodes(kernel.staged[ir::Stage::row].code);
  u64 steps = budget / step_cost;
  // A row that ends idles for the rest of the launch, so stop when a sixteenth of them have.
  if (kind_ == Segments::listed && occupied_rows(kernel, rows) > occupied_rows(kernel, 1))
    steps = std::clamp<u64>(segments[rows - 1 - rows / 16].steps - before, steps / 8, steps);
  steps = std::min<u64>(std::max<u64>(steps, 1), longest - before);
  work.taken += u32(steps);

  device::Launch launch = work.launch;
  launch.area.rows = rows;
  launch.inputs = chain_inputs(segments[0], before, u32(steps));
  launch.snapshot = work.taken == longest;
  const Interval& positions = work.batch.positions;
  const auto reached = [&](u32 taken) -> Big {
    return positions.begin + positions.size() * taken / std::max(longest, 1u);
  };
  Flight flight{{.done = {reached(before), reached(work.taken)},
                 .kernels = {{name_, {1, 0, kernel.registers, kernel.occupancy}}}},
                launch};
  if (launch.snapshot) {
    flight.ended = std::move(waiting_.front());
    waiting_.pop_front();
  }
  device_->submit(std::move(launch));
  flying_.push_back(std::move(flight));
  // Few rows may take only a third of what was allowed for. Counted in full, they would make the next launch too long.
  const bool are_few = device_->info().is_gpu && occupied_rows(kernel, rows) == occupied_rows(kernel, 1);
  return std::max<u64>(steps, 1) * step_cost / (are_few ? 3 : 1);
}

void ChainWalker::pass_through(runner::Completion completion) {
  completion.kernels[name_ + ", on the host"].calls = 1;
  flying_.push_back({std::move(completion)});
}

std::optional<runner::Completion> ChainWalker::poll() {
  Flight& flight = flying_.front();
  if (flight.launch) {
    if (!flight.outcome) flight.outcome = device_->poll();
    if (!flight.outcome) return std::nullopt;
    search::check_outcome(*flight.launch, *flight.outcome);
    flight.completion.start = flight.outcome->start;
    flight.completion.end = flight.outcome->end;
  }
  if (flight.ended) {
    if (!std::ranges::all_of(flight.ended->audits, [](const Audit& audit) { return audit.end.is_ready(); }))
      return std::nullopt;
    end(flight);
  }
  runner::Completion completion = std::move(flight.completion);
  flying_.pop_front();
  return completion;
}

void ChainWalker::end(Flight& flight) const {
  const Work& work = *flight.ended;
  const Words& state = flight.outcome->snapshot;
  std::vector<u64> ends(work.batch.rows);
  for (size_t row = 0; row < ends.size(); ++row) ends[row] = u64(state[state_->rows + row]) << 32 | state[row];
  const auto is_wrong = [&](const Audit& audit) { return ends[audit.row] != audit.end.get(); };
  if (std::ranges::any_of(work.audits, is_wrong) || std::ranges::max(ends) >= work.batch.keyspace->size())
    throw DeviceError("it missed the known answer in an audit");
  work.batch.on_end(std::move(ends), flight.completion);
}

}  // namespace quern::rainbow
