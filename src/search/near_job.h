// The search for a candidate whose digest is nearest to a target.
#pragma once

#include "search/search_job.h"

namespace quern::search {

struct NearHit {
  Bytes candidate, digest;
  u32 distance = 0;  // in bits
};

struct NearGoal {
  hash::Expression hash;
  Bytes target;
  std::optional<u32> within{};  // stop at this distance
  bool all = false;             // report every candidate within it, and go on

  // By the hash's reference.
  NearHit score(const Bytes& candidate) const;
};

class NearJob final : public runner::SweepOf<NearHit, SearchJob> {
 public:
  NearJob(NearGoal goal, std::shared_ptr<keyspace::Space> space, KeyspaceSlice slice = {}, u64 memory_budget = ~u64(0));

  Bytes identity() const override;
  Bytes record_of(const NearHit& hit) const override { return hit.candidate; }
  NearHit confirm(const Bytes& candidate) const override { return goal_.score(candidate); }
  bool accept(const NearHit& hit) override;
  bool goal_met() const override { return !goal_.all && best_ && best_->distance <= goal_.within.value_or(0); }

  EnumerationOrder order(const keyspace::Mask& mask) const override { return last_bytes_first(mask); }
  Passes passes() override;
  runner::AnyHit judge(const Pass& pass, u32 salt, Bytes candidate, Bytes digest, const Big& position) const override;

  const NearGoal& goal() const { return goal_; }
  const std::optional<NearHit>& best() const { return best_; }

 private:
  // Only distances below this are of interest.
  u32 bound() const;

  NearGoal goal_;
  std::optional<NearHit> best_;
};

}  // namespace quern::search
