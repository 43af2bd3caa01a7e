// The search for candidates whose digests are among the targets. A hit's score is its target's number.
#pragma once

#include "search/shortcut.h"

namespace quern {

class FindJob : public SearchJob {
 public:
  // With `all`, a solved target stays in the search.
  FindJob(std::shared_ptr<const Targets> targets, std::shared_ptr<Space> space, bool all = false, Shard shard = {},
          u64 memory_budget = ~u64(0));

  // For digests of up to 8 bytes, of one salt and mask; otherwise it does nothing. The job then takes its candidates
  // in another order, so its identity changes.
  void use_algebra(CostModel costs = usual_costs);
  bool uses_algebra() const { return costs_ != nullptr; }

  void set_known_hits(std::vector<Hit> hits) { known_ = std::move(hits); }

  Bytes identity() const override;
  Bytes record_of(const Hit& hit) const override { return to_little_endian({hit.score}) + hit.candidate; }
  Hit confirm(const Bytes& record) const override;
  std::vector<Hit> take_known_hits() override { return std::move(known_); }
  bool accept(const Hit& hit) override;
  bool narrows_with_hits() const override { return !all_; }
  bool goal_met() const override { return !all_ && solved() == targets_->size(); }

  Walk walk(const Box& box) const override;
  Passes passes() override;
  std::optional<Hit> judge(const Pass& pass, u32 salt, Bytes candidate, Bytes digest) const override;
  std::optional<Prospect> prospect(const PlacedBox& placed, const Big& index, const DeviceInfo& device) const override;

  const Targets& targets() const { return *targets_; }
  u32 solved() const { return solved_; }
  bool is_solved(u32 target) const { return is_solved_[target]; }

 private:
  Passes make_passes() const;

  std::shared_ptr<const Targets> targets_;
  bool all_;
  CostModel costs_;
  std::vector<Hit> known_;
  std::vector<bool> is_solved_;
  Words open_in_group_;
  u32 solved_ = 0, open_groups_;

  Passes passes_;
  u32 targets_in_passes_ = 0, groups_in_passes_ = 0;
};

}  // namespace quern
