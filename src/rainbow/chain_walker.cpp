#include "rainbow/chain_walker.h"

#include <algorithm>

#include "base/error.h"

namespace quern::rainbow {

std::optional<u32> ChainWalker::wave(const std::shared_ptr<const Keyspace>& keyspace) {
  const search::Compiled* const compiled = kernel_for(keyspace);
  if (compiled == nullptr) return std::nullopt;
  const double occupancy = compiled->kernel->occupancy != 0 ? compiled->kernel->occupancy : 0.5;
  const gpu::DeviceInfo& info = device_->info();
  const u32 on_a_unit = info.is_gpu ? u32(2048 * occupancy) * compiled->kernel->rows_per_thread : 128;
  return info.compute_units * round_up(on_a_unit, compiled->kernel->rows_at_once);
}

u32 ChainWalker::reserve(u32 rows) {
  if (!state_) state_ = device_->make_state(rows, chain_state_words, {});
  return state_->rows;
}

void ChainWalker::add_batch(SegmentBatch batch) {
  require(batch.rows != 0 && batch.rows <= state_->rows, "a batch does not fit its state");
  const auto segments = std::make_shared<const std::vector<ChainSegment>>(std::move(batch.segments));
  const ChainSegment first = segments->front();
  search::Steps steps{
      .name = name_, .launch = chain_launch(*batch.keyspace), .count = first.steps, .positions = batch.positions};
  steps.launch.kernel = kernel_for(batch.keyspace)->kernel;
  steps.launch.state = state_;
  steps.launch.area.rows = batch.rows;
  if (kind_ == Segments::listed) {
    steps.launch.tables[0] = std::make_shared<Words>(segment_table(*segments));
    for (const ChainSegment& segment : *segments) steps.row_counts.push_back(segment.steps);
  }
  steps.inputs = [first](u32 taken, u32 more) { return chain_inputs(first, taken, more); };
  steps.reference = [keyspace = batch.keyspace, segments, is_listed = kind_ == Segments::listed](u32 row) {
    ChainSegment segment = (*segments)[is_listed ? row : 0];
    if (!is_listed) segment.index += row;
    const u64 end = keyspace->end_of(segment);
    return Words{u32(end), u32(end >> 32)};
  };
  steps.on_end = [batch](const Words& state, runner::Completion& completion) {
    std::vector<u64> ends(batch.rows);
    for (size_t row = 0; row < ends.size(); ++row) ends[row] = u64(state[state.size() / 2 + row]) << 32 | state[row];
    search::check_known_answer(std::ranges::max(ends) < batch.keyspace->size());
    batch.on_end(std::move(ends), completion);
  };
  add_steps(std::move(steps));
}

runner::Poll ChainWalker::done(const Interval& positions, std::vector<runner::AnyHit> hits) const {
  return runner::done_on_host(
      {.done = positions, .hits = std::move(hits), .audited = true, .kernels = {{name_ + ", on the host", {1}}}});
}

}  // namespace quern::rainbow
