// A search: the candidates of a space, a hash, and for each salt a goal.
#pragma once

#include "base/background.h"
#include "keyspace/pattern_space.h"
#include "runner/shard.h"
#include "runner/sweep.h"
#include "search/enumeration_order.h"
#include "search/goal.h"
#include "search/salts.h"

namespace quern::search {

// Which of a space's candidates a job takes.
struct KeyspaceSlice {
  bool starts_anywhere = false;  // in the first mask, as the seed decides, and wraps around
  keyspace::Range range{};       // counted from there
  runner::Shard shard{};
};

// Salts that share a kernel and a goal. A candidate is done when it has been through every pass.
struct Pass {
  std::shared_ptr<const Goal> goal;
  Salts salts{};
  Words tags{};  // what the job knows each salt by
};
using Passes = std::shared_ptr<const std::vector<Pass>>;

class MitmSearch;

// What meeting in the middle makes of a mask.
struct MitmPlan {
  Background<std::shared_ptr<const MitmSearch>> mitm_search;  // null if brute force is better
  Big horizon;                                                // the index in the space at which to think again
};

class SearchJob : public runner::Sweep {
 public:
  SearchJob(hash::Expression expression, std::shared_ptr<keyspace::Space> space, KeyspaceSlice slice,
            u64 memory_budget);

  Big size() const override { return slice_.shard.size_within(stretch().size()); }
  bool grow() override { return space_->grow(finished_); }
  void on_finished(const Big& positions) override { finished_ = positions; }
  void set_seed(u64 seed) override;
  void restore(const Bytes& state) override { hashed_ = parse_big(state).value_or(0); }
  std::unique_ptr<runner::Worker> open(const std::shared_ptr<device::Device>& device) override;

  const hash::Expression& expression() const { return expression_; }
  const keyspace::Space& space() const { return *space_; }
  u64 memory_budget() const { return memory_budget_; }  // for each device
  // Where the job's `position` is in the space, and how far it goes on without a jump.
  Interval locate(const Big& position) const;

  virtual EnumerationOrder order(const keyspace::Mask& mask) const = 0;
  // As they are now. There is at least one, and the one with the most salts is first.
  virtual Passes passes() = 0;
  // The hit that a reported candidate makes, or nothing. The digest is the reference's, and the position
  // is one of its mask's.
  virtual runner::AnyHit judge(const Pass& pass, u32 salt, Bytes candidate, Bytes digest,
                               const Big& position) const = 0;
  // For the checkpoint.
  virtual Bytes state() const { return hashed_.get_str(); }
  // For a mask from `index` on. Nothing if meeting in the middle is not worth a try.
  virtual std::optional<MitmPlan> mitm_plan(const keyspace::PlacedMask& /*placed*/, const Big& /*index*/,
                                            const gpu::DeviceInfo& /*device*/) const {
    return std::nullopt;
  }

  // The candidates of the largest mask that may share a launch with others, whose hits then come in any order.
  virtual u64 largest_to_batch(const gpu::DeviceInfo& /*device*/) const { return 0; }

  // The states that were computed, forwards or backwards. A worker's state carries the count from run to run.
  const Big& hashed() const { return hashed_; }
  void add_hashed(u64 count) { hashed_ += count; }

 protected:
  const Big& finished() const { return finished_; }
  void set_stripe(u64 candidates) { slice_.shard.stripe = candidates; }
  // The end of an identity.
  Bytes describe_slice() const;

 private:
  Interval stretch() const { return slice_.range.within(space_->size()); }

  hash::Expression expression_;
  std::shared_ptr<keyspace::Space> space_;
  KeyspaceSlice slice_;
  u64 memory_budget_;
  Big origin_ = 0, finished_ = 0, hashed_ = 0;
};

// Workers believe nothing that a device says: the host computes every hit again, and audits check that none are lost.
std::unique_ptr<runner::Worker> make_search_worker(SearchJob& job, const std::shared_ptr<device::Device>& device);

}  // namespace quern::search
