// A way through a mask on which kernels hash only the starts of its candidates: see mitm/table.h.
#pragma once

#include "mitm/table_plan.h"
#include "search/search_job.h"
#include "targets/find_hit.h"

namespace quern::search {

// For a choice between brute force and a meeting, on a device whose tables may take so many bytes.
using CostModel = std::function<mitm::Costs(const gpu::DeviceInfo& device, u64 memory_budget, size_t targets)>;
mitm::Costs default_costs(const gpu::DeviceInfo& device, u64 memory_budget, size_t targets);

class MitmSearch {
 public:
  // A start that a kernel has reported, and how many starts come before it in its launch.
  struct Match {
    Bytes start, digest;
    u64 cell;
  };

  // `open` is the targets of the meeting's digests. Without `all`, one hit for each is enough.
  MitmSearch(mitm::MitmTable mitm_table, std::shared_ptr<const targets::Targets> targets, Words open, bool all);

  const mitm::MitmTable& mitm_table() const { return mitm_table_; }
  // The hash of the starts, and its goal.
  const hash::Expression& expression() const { return expression_; }
  const Passes& passes() const { return passes_; }
  bool is_met_by(std::string_view digest) const;

  // The confirmed FindHits among these candidates, counted from the launch's first start. One start of a weak hash may
  // have billions, so `candidates` is cut short after the `maximum`-th. Matches must be in order.
  std::vector<runner::AnyHit> hits_of(std::span<const Match> matches, Interval& candidates, size_t maximum) const;

 private:
  mitm::MitmTable mitm_table_;
  hash::Expression expression_;
  Passes passes_;
  std::shared_ptr<const targets::Targets> targets_;
  Words open_;
  bool all_;
};

}  // namespace quern::search
