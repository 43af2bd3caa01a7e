// The search for candidates whose digests are among the targets. A hit's score is its target's number.
#pragma once

#include "search/mitm_search.h"

namespace quern::search {

class FindJob : public SearchJob {
 public:
  // With `all`, a solved target stays in the search.
  FindJob(std::shared_ptr<const targets::Targets> targets, std::shared_ptr<keyspace::Space> space, bool all = false,
          runner::Shard shard = {}, u64 memory_budget = ~u64(0));

  // For digests of up to 8 bytes, of one salt and mask; otherwise it does nothing. The job then takes its candidates
  // in another order, so its identity changes.
  void use_mitm(CostModel costs = default_costs);
  bool uses_mitm() const { return costs_ != nullptr; }

  void set_known_hits(std::vector<runner::Hit> hits) { known_ = std::move(hits); }

  Bytes identity() const override;
  Bytes record_of(const runner::Hit& hit) const override { return to_little_endian({hit.score}) + hit.candidate; }
  runner::Hit confirm(const Bytes& record) const override;
  std::vector<runner::Hit> take_known_hits() override { return std::move(known_); }
  bool accept(const runner::Hit& hit) override;
  bool narrows_with_hits() const override { return !all_; }
  bool goal_met() const override { return !all_ && solved() == targets_->size(); }

  EnumerationOrder order(const keyspace::Mask& mask) const override;
  Passes passes() override;
  std::optional<runner::Hit> judge(const Pass& pass, u32 salt, Bytes candidate, Bytes digest) const override;
  std::optional<MitmPlan> mitm_plan(const keyspace::PlacedMask& placed, const Big& index,
                                    const gpu::DeviceInfo& device) const override;

  const targets::Targets& targets() const { return *targets_; }
  u32 solved() const { return solved_; }
  bool is_solved(u32 target) const { return is_solved_[target]; }

 private:
  Passes make_passes() const;

  std::shared_ptr<const targets::Targets> targets_;
  bool all_;
  CostModel costs_;
  std::vector<runner::Hit> known_;
  std::vector<bool> is_solved_;
  Words open_in_group_;
  u32 solved_ = 0, open_groups_;

  Passes passes_;
  u32 targets_in_passes_ = 0, groups_in_passes_ = 0;
};

}  // namespace quern::search
