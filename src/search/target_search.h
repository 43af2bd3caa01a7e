// A search for a list of targets: which of them are solved, and the passes that look for the rest.
#pragma once

#include "search/search_job.h"
#include "targets/find_hit.h"

namespace quern::search {

class TargetSearch : public SearchJob {
 public:
  // With `all`, a solved target stays in the search.
  TargetSearch(std::shared_ptr<const targets::Targets> targets, std::shared_ptr<keyspace::Space> space,
               bool all = false, runner::Shard shard = {}, u64 memory_budget = ~u64(0));

  // A pass's tags are the groups of the targets.
  Passes passes() override;

  const targets::Targets& targets() const { return *targets_; }
  u32 solved() const { return solved_; }
  bool is_solved(u32 target) const { return is_solved_[target]; }

 protected:
  // Says whether it was still open.
  bool mark_solved(u32 target);

  const std::shared_ptr<const targets::Targets> targets_;
  const bool all_;

 private:
  Passes make_passes() const;

  std::vector<bool> is_solved_;
  Words open_in_group_;
  u32 solved_ = 0, open_groups_;

  Passes passes_;
  u32 targets_in_passes_ = 0, groups_in_passes_ = 0;
};

}  // namespace quern::search
