// The search for a candidate whose digest is nearest to a target.
#pragma once

#include <memory>
#include <optional>

#include "hash/hash.h"
#include "run/job.h"
#include "run/shard.h"
#include "space/box.h"
#include "space/pattern_space.h"

namespace quern {

struct NearGoal {
  const Hash* hash = nullptr;
  Bytes target;
  std::optional<u32> within{};  // stop at this distance
  bool all = false;             // report every candidate within it, and go on

  // By libgcrypt.
  Hit score(const Bytes& candidate) const;
};

// Which of a space's candidates a job takes.
struct Route {
  bool starts_anywhere = false;  // in the first box, as the seed decides, and wraps around
  Range range{};                 // counted from there
  Shard shard{};
};

class NearJob final : public Job {
 public:
  NearJob(NearGoal goal, std::shared_ptr<const Space> space, Route route = {}, u64 memory_budget = ~u64(0));

  Bytes identity() const override;
  Big size() const override { return route_.shard.size_within(stretch_.size()); }
  void set_seed(u64 seed) override;
  std::unique_ptr<Worker> open(const std::shared_ptr<Device>& device, const Bytes& state) override;

  Hit confirm(const Bytes& candidate) const override { return goal_.score(candidate); }
  bool accept(const Hit& hit) override;
  bool goal_met() const override { return !goal_.all && best_ && best_->score <= goal_.within.value_or(0); }

  const NearGoal& goal() const { return goal_; }
  const Space& space() const { return *space_; }
  const std::optional<Hit>& best() const { return best_; }
  // Only scores below this are of interest.
  u32 bound() const;
  // Where the job's `position` is in the space, and how far it goes on without a jump.
  Interval locate(const Big& position) const;

 private:
  NearGoal goal_;
  std::shared_ptr<const Space> space_;
  Route route_;
  u64 memory_budget_;
  Interval stretch_;
  Big origin_ = 0;
  std::optional<Hit> best_;
};

}  // namespace quern
