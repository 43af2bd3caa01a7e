// A search: the candidates of a space, a hash, and for each salt a goal.
#pragma once

#include "run/job.h"
#include "run/shard.h"
#include "search/goal.h"
#include "search/salts.h"
#include "search/walk_order.h"
#include "space/pattern_space.h"
#include "support/background.h"

namespace quern {

// Which of a space's candidates a job takes.
struct Route {
  bool starts_anywhere = false;  // in the first box, as the seed decides, and wraps around
  Range range{};                 // counted from there
  Shard shard{};
};

// Salts that share a kernel and a goal. A candidate is done when it has been through every pass.
struct Pass {
  std::shared_ptr<const Goal> goal;
  Salts salts{};
  Words tags{};  // what the job knows each salt by
};
using Passes = std::shared_ptr<const std::vector<Pass>>;

class Shortcut;

// What algebra makes of a box.
struct Prospect {
  Background<std::shared_ptr<const Shortcut>> shortcut;  // null if brute force is better
  Big horizon;                                           // the index in the space at which to think again
};

class SearchJob : public Job {
 public:
  SearchJob(Expression expression, std::shared_ptr<Space> space, Route route, u64 memory_budget);

  Big size() const override { return route_.shard.size_within(stretch().size()); }
  bool grow() override { return space_->grow(finished_); }
  void on_finished(const Big& positions) override { finished_ = positions; }
  void set_seed(u64 seed) override;
  std::unique_ptr<Worker> open(const std::shared_ptr<Device>& device, const Bytes& state) override;

  const Expression& expression() const { return expression_; }
  const Space& space() const { return *space_; }
  u64 memory_budget() const { return memory_budget_; }  // for each device
  // Where the job's `position` is in the space, and how far it goes on without a jump.
  Interval locate(const Big& position) const;

  virtual Walk walk(const Box& box) const = 0;
  // As they are now. There is at least one, and the one with the most salts is first.
  virtual Passes passes() = 0;
  // What a candidate that a kernel has reported is worth. The digest is the reference's.
  virtual std::optional<Hit> judge(const Pass& pass, u32 salt, Bytes candidate, Bytes digest) const = 0;
  // For a box from `index` on. Nothing if algebra is not worth a try.
  virtual std::optional<Prospect> prospect(const PlacedBox& /*placed*/, const Big& /*index*/,
                                           const DeviceInfo& /*device*/) const {
    return std::nullopt;
  }

  // The states that were computed, forwards or backwards. A worker's state carries the count from run to run.
  const Big& hashed() const { return hashed_; }
  void add_hashed(u64 count) { hashed_ += count; }

 protected:
  const Big& finished() const { return finished_; }
  void set_stripe(u64 candidates) { route_.shard.stripe = candidates; }
  // The end of an identity.
  Bytes describe_route() const;

 private:
  Interval stretch() const { return route_.range.within(space_->size()); }

  Expression expression_;
  std::shared_ptr<Space> space_;
  Route route_;
  u64 memory_budget_;
  Big origin_ = 0, finished_ = 0, hashed_ = 0;
};

}  // namespace quern
