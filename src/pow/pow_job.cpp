#include "pow/pow_job.h"

#include <cmath>

namespace quern {

PowJob::PowJob(Puzzle puzzle, Wanted wanted, u64 memory_budget)
    : SearchJob(puzzle.hash, puzzle.space, puzzle.route, memory_budget), puzzle_(std::move(puzzle)), wanted_(wanted) {
  require(wanted == Wanted::any || !demand().is_open(), "the lowest is neither first nor all");
  Graph graph;
  const Text text({row_index(graph)}, 4);
  expression().record({text, text, text, text});
  nodes_a_try_ = graph.size() * puzzle_.blocks;
}

Bytes PowJob::identity() const {
  return fmt::format("pow walk {} {} {} wanted {} {}", walk_order_version, expression().name(), demand().fingerprint(),
                     int(wanted_), describe_route());
}

Hit PowJob::confirm(const Bytes& candidate) const {
  return {candidate, demand().shown(expression().reference(candidate))};
}

bool PowJob::accept(const Hit& hit) {
  if (!demand().is_met_by(hit.digest)) return false;
  if (wanted_ == Wanted::first) {
    const Big rank = order().rank_of(hit.candidate);
    if (best_ && rank >= best_rank_) return false;
    best_rank_ = rank;
  }
  if (wanted_ == Wanted::any && best_ && (!demand().is_open() || hit.digest >= best_->digest)) return false;
  best_ = hit;
  return true;
}

bool PowJob::goal_met() const {
  if (!best_ || demand().is_open() || wanted_ == Wanted::all) return false;
  return wanted_ == Wanted::any || finished() == size() || locate(finished()).begin >= order().horizon_of(best_rank_);
}

Walk PowJob::walk(const Box& box) const {
  if (!puzzle_.walks_as_given) return last_bytes_first(box);
  Walk walk{box.positions};
  for (u64 columns = 1; columns < 1 << 9 && walk.columns < box.positions.size();)
    columns *= box.positions[walk.columns++].radix();
  walk.rows = box.positions.size() - walk.columns;
  return walk;
}

Passes PowJob::passes() {
  const auto goal = demand().goal(best_ ? std::optional(best_->digest) : std::nullopt);
  return std::make_shared<std::vector<Pass>>(1, Pass{goal, Salts({expression().midstate()})});
}

std::optional<Hit> PowJob::judge(const Pass&, u32, Bytes candidate, Bytes digest) const {
  Hit hit{std::move(candidate), demand().shown(std::move(digest))};
  return demand().is_met_by(hit.digest) ? std::optional(std::move(hit)) : std::nullopt;
}

double PowJob::expected_tries() const {
  if (!demand().is_open() || !best_) return demand().expected_tries();
  return std::ldexp(1, int(8 * best_->digest.size())) / Big(to_hex(best_->digest), 16).get_d();
}

// Nodes a second, as measured with SHA-1 and SHA-256 on an H100's multiprocessor and on a Zen 3 core.
double PowJob::expected_rate(const DeviceInfo& device) const {
  return device.compute_units * (device.is_gpu ? 5.5e11 : 6e10) / nodes_a_try_;
}

}  // namespace quern
