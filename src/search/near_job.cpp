#include "search/near_job.h"

#include "search/distance.h"

namespace quern::search {

NearHit NearGoal::score(const Bytes& candidate) const {
  Bytes digest = hash.reference(candidate);
  const u32 bits = distance(digest, target);
  return {candidate, std::move(digest), bits};
}

NearJob::NearJob(NearGoal goal, std::shared_ptr<keyspace::Space> space, KeyspaceSlice slice, u64 memory_budget)
    : SweepOf(goal.hash, std::move(space), std::move(slice), memory_budget), goal_(std::move(goal)) {
  require(goal_.within || !goal_.all, "reporting all hits needs a distance");
}

Bytes NearJob::identity() const {
  return fmt::format("near walk {} {} {} within {} all {} {}", order_version, goal_.hash.name(), goal_.target,
                     goal_.within ? int(*goal_.within) : -1, goal_.all, describe_slice());
}

bool NearJob::accept(const NearHit& hit) {
  if (hit.distance >= bound() || goal_met()) return false;
  if (!best_ || hit.distance < best_->distance) best_ = hit;
  return true;
}

Passes NearJob::passes() {
  return std::make_shared<std::vector<Pass>>(1,
                                             Pass{nearer_than(goal_.hash.outer(), goal_.target, bound(), !goal_.all)});
}

runner::AnyHit NearJob::judge(const Pass&, u32, Bytes candidate, Bytes digest, const Big&) const {
  const u32 bits = distance(digest, goal_.target);
  return NearHit{std::move(candidate), std::move(digest), bits};
}

u32 NearJob::bound() const {
  if (goal_.all) return goal_.within.value_or(0) + 1;
  return best_ ? best_->distance : u32(8 * goal_.target.size() + 1);
}

}  // namespace quern::search
