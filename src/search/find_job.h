// The search for candidates whose digests are among the targets. A hit's score is its target's number.
#pragma once

#include "search/search_job.h"
#include "search/targets.h"

namespace quern {

class FindJob final : public SearchJob {
 public:
  // With `all`, a solved target stays in the search.
  FindJob(std::shared_ptr<const Targets> targets, std::shared_ptr<Space> space, bool all = false, Shard shard = {},
          u64 memory_budget = ~u64(0));

  void set_known_hits(std::vector<Hit> hits) { known_ = std::move(hits); }

  Bytes identity() const override;
  Bytes record_of(const Hit& hit) const override { return to_little_endian({hit.score}) + hit.candidate; }
  Hit confirm(const Bytes& record) const override;
  std::vector<Hit> take_known_hits() override { return std::move(known_); }
  bool accept(const Hit& hit) override;
  bool narrows_with_hits() const override { return !all_; }
  bool goal_met() const override { return !all_ && solved() == targets_->size(); }

  Walk walk(const Box& box) const override { return one_word_first(box, expression()); }
  Passes passes() override;
  std::optional<Hit> judge(const Pass& pass, u32 salt, Bytes candidate, Bytes digest) const override;

  const Targets& targets() const { return *targets_; }
  u32 solved() const { return solved_; }
  bool is_solved(u32 target) const { return is_solved_[target]; }

 private:
  Passes make_passes() const;

  std::shared_ptr<const Targets> targets_;
  bool all_;
  std::vector<Hit> known_;
  std::vector<bool> is_solved_;
  Words open_in_group_;
  u32 solved_ = 0, open_groups_;

  Passes passes_;
  u32 targets_in_passes_ = 0, groups_in_passes_ = 0;
};

}  // namespace quern
