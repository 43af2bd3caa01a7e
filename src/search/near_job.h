// The search for a candidate whose digest is nearest to a target.
#pragma once

#include "search/search_job.h"

namespace quern {

struct NearGoal {
  Expression hash;
  Bytes target;
  std::optional<u32> within{};  // stop at this distance
  bool all = false;             // report every candidate within it, and go on

  // By the hash's reference.
  Hit score(const Bytes& candidate) const;
};

class NearJob final : public SearchJob {
 public:
  NearJob(NearGoal goal, std::shared_ptr<Space> space, Route route = {}, u64 memory_budget = ~u64(0));

  Bytes identity() const override;
  Hit confirm(const Bytes& candidate) const override { return goal_.score(candidate); }
  bool accept(const Hit& hit) override;
  bool goal_met() const override { return !goal_.all && best_ && best_->score <= goal_.within.value_or(0); }

  Walk walk(const Box& box) const override { return last_bytes_first(box); }
  Passes passes() override;
  std::optional<Hit> judge(const Pass& pass, u32 salt, Bytes candidate, Bytes digest) const override;

  const NearGoal& goal() const { return goal_; }
  const std::optional<Hit>& best() const { return best_; }

 private:
  // Only scores below this are of interest.
  u32 bound() const;

  NearGoal goal_;
  std::optional<Hit> best_;
};

}  // namespace quern
