#include "pow/pow_job.h"

#include <cmath>

namespace quern::pow {

PowJob::PowJob(Puzzle puzzle, Wanted wanted, u64 memory_budget)
    : SweepOf(puzzle.hash, puzzle.space, puzzle.slice, memory_budget), puzzle_(std::move(puzzle)), wanted_(wanted) {
  require(wanted == Wanted::any || !difficulty().is_open(), "the lowest is neither first nor all");
  ir::Graph graph;
  const hash::SymbolicBytes text({row_index(graph)}, 4);
  expression().record({text, text, text, text});
  nodes_a_try_ = graph.size() * puzzle_.blocks;
}

Bytes PowJob::identity() const {
  return fmt::format("pow walk {} {} {} wanted {} {}", search::order_version, expression().name(),
                     difficulty().fingerprint(), int(wanted_), describe_slice());
}

PowHit PowJob::confirm(const Bytes& candidate) const {
  return {candidate, difficulty().shown(expression().reference(candidate))};
}

bool PowJob::accept(const PowHit& hit) {
  if (!difficulty().is_met_by(hit.digest)) return false;
  if (wanted_ == Wanted::first) {
    const Big rank = ordered().rank_of(hit.candidate);
    if (best_ && rank >= best_rank_) return false;
    best_rank_ = rank;
  }
  if (wanted_ == Wanted::any && best_ && (!difficulty().is_open() || hit.digest >= best_->digest)) return false;
  best_ = hit;
  return true;
}

bool PowJob::goal_met() const {
  if (!best_ || difficulty().is_open() || wanted_ == Wanted::all) return false;
  return wanted_ == Wanted::any || finished() == size() || locate(finished()).begin >= ordered().horizon_of(best_rank_);
}

search::EnumerationOrder PowJob::order(const keyspace::Mask& mask) const {
  if (!puzzle_.keeps_given_order) return search::last_bytes_first(mask);
  search::EnumerationOrder order{mask.positions};
  for (u64 columns = 1; columns < 1 << 9 && order.columns < mask.positions.size();)
    columns *= mask.positions[order.columns++].radix();
  order.rows = mask.positions.size() - order.columns;
  return order;
}

search::Passes PowJob::passes() {
  const auto goal = difficulty().goal(best_ ? std::optional(best_->digest) : std::nullopt);
  return std::make_shared<std::vector<search::Pass>>(1, search::Pass{goal, search::Salts({expression().midstate()})});
}

runner::AnyHit PowJob::judge(const search::Pass&, u32, Bytes candidate, Bytes digest, const Big&) const {
  PowHit hit{std::move(candidate), difficulty().shown(std::move(digest))};
  return difficulty().is_met_by(hit.digest) ? runner::AnyHit(std::move(hit)) : runner::AnyHit();
}

double PowJob::expected_tries() const {
  if (!difficulty().is_open() || !best_) return difficulty().expected_tries();
  return std::ldexp(1, int(8 * best_->digest.size())) / Big(to_hex(best_->digest), 16).get_d();
}

// Nodes a second, as measured with SHA-1 and SHA-256 on an H100's multiprocessor and on a Zen 3 core.
double PowJob::expected_rate(const gpu::DeviceInfo& device) const {
  return device.compute_units * (device.is_gpu ? 5.5e11 : 6e10) / nodes_a_try_;
}

}  // namespace quern::pow
