// The search for candidates whose digests are among the targets.
#pragma once

#include "search/mitm_search.h"
#include "search/target_search.h"

namespace quern::search {

class FindJob final : public runner::SweepOf<targets::FindHit, TargetSearch> {
 public:
  using SweepOf::SweepOf;

  // For digests of up to 8 bytes, of one salt and mask; otherwise it does nothing. The job then takes its candidates
  // in another order, so its identity changes.
  void use_mitm(CostModel costs = default_costs);
  bool uses_mitm() const { return costs_ != nullptr; }
  // That of the first release, which is a little slower for long masks. The identity changes.
  void use_first_order(bool is_first = true) { has_first_order_ = is_first; }

  Bytes identity() const override;
  Bytes record_of(const targets::FindHit& hit) const override { return hit_record(hit); }
  targets::FindHit confirm(const Bytes& record) const override { return confirm_hit(*targets_, record); }
  bool accept(const targets::FindHit& hit) override { return mark_solved(hit.target) || all_; }
  bool narrows_with_hits() const override { return !all_; }
  bool goal_met() const override { return !all_ && solved() == targets_->size(); }

  EnumerationOrder order(const keyspace::Mask& mask) const override;
  runner::AnyHit judge(const Pass& pass, u32 salt, Bytes candidate, Bytes digest, const Big& position) const override;
  std::optional<MitmPlan> mitm_plan(const keyspace::PlacedMask& placed, const Big& index,
                                    const gpu::DeviceInfo& device) const override;
  u64 largest_to_batch(const gpu::DeviceInfo& device) const override;

 private:
  mitm::Costs costs_on(const gpu::DeviceInfo& device) const;
  double fewest_for_a_table(const mitm::Costs& costs) const;

  CostModel costs_;
  bool has_first_order_ = false;
};

}  // namespace quern::search
