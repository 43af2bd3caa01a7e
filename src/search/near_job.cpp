#include "search/near_job.h"

#include "search/distance.h"
#include "search/grid.h"
#include "search/near_worker.h"
#include "support/error.h"

namespace quern {

Hit NearGoal::score(const Bytes& candidate) const {
  Bytes digest = hash->reference_digest(candidate);
  const u32 bits = distance(digest, target);
  return {candidate, std::move(digest), bits};
}

NearJob::NearJob(NearGoal goal, std::shared_ptr<const Space> space, Route route, u64 memory_budget)
    : goal_(std::move(goal)),
      space_(std::move(space)),
      route_(std::move(route)),
      memory_budget_(memory_budget),
      stretch_(route_.range.within(space_->size())) {
  require(goal_.within || !goal_.all, "reporting all hits needs a distance");
}

Bytes NearJob::identity() const {
  return fmt::format("near walk {} {} {} within {} all {} space {} from {} to {} shard {}/{}", walk_order_version,
                     goal_.hash->name, goal_.target, goal_.within ? int(*goal_.within) : -1, goal_.all,
                     space_->fingerprint(), stretch_.begin.get_str(), stretch_.end.get_str(), route_.shard.index,
                     route_.shard.count);
}

// The multiplier, 2^64 over the golden ratio, puts neighbouring seeds far apart.
void NearJob::set_seed(u64 seed) {
  if (route_.starts_anywhere) origin_ = space_->box_at(0).box.count * (seed * 0x9e3779b97f4a7c15) >> 65;
}

std::unique_ptr<Worker> NearJob::open(const std::shared_ptr<Device>& device, const Bytes&) {
  return make_near_worker(*this, device, memory_budget_);
}

bool NearJob::accept(const Hit& hit) {
  if (hit.score >= bound() || goal_met()) return false;
  if (!best_ || hit.score < best_->score) best_ = hit;
  return true;
}

u32 NearJob::bound() const {
  if (goal_.all) return goal_.within.value_or(0) + 1;
  return best_ ? best_->score : u32(8 * goal_.target.size() + 1);
}

Interval NearJob::locate(const Big& position) const {
  const Interval part = route_.shard.locate(position, stretch_.size());
  const Big begin = (origin_ + stretch_.begin + part.begin) % space_->size();
  return {begin, begin + part.size()};
}

}  // namespace quern
