// A way through a box on which kernels hash only the starts of its candidates: see invert/meeting.h.
#pragma once

#include "invert/meeting_plan.h"
#include "search/search_job.h"
#include "search/targets.h"

namespace quern {

// For a choice between brute force and a meeting, on a device whose tables may take so many bytes.
using CostModel = std::function<Costs(const DeviceInfo& device, u64 memory_budget, size_t targets)>;
Costs usual_costs(const DeviceInfo& device, u64 memory_budget, size_t targets);

class Shortcut {
 public:
  // A start that a kernel has reported, and how many starts come before it in its launch.
  struct Match {
    Bytes start, digest;
    u64 cell;
  };

  // `open` is the targets of the meeting's digests. Without `all`, one hit for each is enough.
  Shortcut(Meeting meeting, std::shared_ptr<const Targets> targets, Words open, bool all);

  const Meeting& meeting() const { return meeting_; }
  // The hash of the starts, and its goal.
  const Expression& expression() const { return expression_; }
  const Passes& passes() const { return passes_; }
  bool is_met_by(std::string_view digest) const;

  // The confirmed hits among these candidates, counted from the launch's first start. One start of a weak hash may have
  // billions, so `candidates` is cut short after the `most`-th. Matches must be in order.
  std::vector<Hit> hits_of(std::span<const Match> matches, Interval& candidates, size_t most) const;

 private:
  Meeting meeting_;
  Expression expression_;
  Passes passes_;
  std::shared_ptr<const Targets> targets_;
  Words open_;
  bool all_;
};

}  // namespace quern
