#include "search/find_job.h"

#include <algorithm>

namespace quern::search {

void FindJob::use_mitm(CostModel costs) {
  if (expression().digest_bytes() > 8 || targets_->groups() != 1) return;
  costs_ = std::move(costs);
  set_stripe(u64(1) << 54);  // a launch's worth of starts
}

Bytes FindJob::identity() const {
  const int version = uses_mitm() ? text_order_version : has_first_order_ ? order_version : late_rows_order_version;
  return fmt::format("find walk {} {} targets {} all {} {}", version, expression().name(), targets_->fingerprint(),
                     all_, describe_slice());
}

EnumerationOrder FindJob::order(const keyspace::Mask& mask) const {
  if (uses_mitm()) return in_text_order(mask);
  const EnumerationOrder first = one_word_first(mask, expression());
  return has_first_order_ ? first : with_late_rows(first, expression());
}

mitm::Costs FindJob::costs_on(const gpu::DeviceInfo& device) const {
  return costs_(device, memory_budget(), all_ ? targets_->size() : targets_->size() - solved());
}

double FindJob::fewest_for_a_table(const mitm::Costs& costs) const {
  return 2 * (costs.setup + costs.entry * targets_->size()) / costs.candidate;
}

u64 FindJob::largest_to_batch(const gpu::DeviceInfo& device) const {
  return uses_mitm() ? u64(std::min(fewest_for_a_table(costs_on(device)), 1e18)) : ~u64(0);
}

// A table is sized for the work that is likely left: enough to hit each target by chance, or far more than has failed.
std::optional<MitmPlan> FindJob::mitm_plan(const keyspace::PlacedMask& placed, const Big& index,
                                           const gpu::DeviceInfo& device) const {
  if (!uses_mitm() || goal_met() || placed.mask.splice) return std::nullopt;
  const Big left = placed.first + placed.mask.count - index;
  const Big ahead = all_ ? left : std::min(left, std::max(Big(Big(4) << targets_->min_bits()), Big(64 * index)));
  const mitm::Costs costs = costs_on(device);
  const double candidates = std::min(ahead, Big(Big(1) << 512)).get_d();
  if (candidates < fewest_for_a_table(costs)) return std::nullopt;

  mitm::Sought sought{expression(), targets_->salt(0), {}, mitm::word_of_digest(targets_->mask(0))};
  Words open;
  for (u32 target = 0; target < targets_->size(); ++target) {
    if (is_solved(target) && !all_) continue;
    open.push_back(target);
    sought.digests.push_back(mitm::word_of_digest(targets_->digest(target)));
  }
  const auto make = [=, mask = placed.mask, targets = targets_, all = all_]() -> std::shared_ptr<const MitmSearch> {
    std::optional<mitm::MitmTable> mitm_table = plan_table(sought, mask, candidates, costs);
    return mitm_table ? std::make_shared<MitmSearch>(std::move(*mitm_table), targets, open, all) : nullptr;
  };
  return MitmPlan{Background<std::shared_ptr<const MitmSearch>>(make), index + ahead};
}

runner::AnyHit FindJob::judge(const Pass& pass, u32 salt, Bytes candidate, Bytes digest, const Big&) const {
  const std::optional<u32> target = targets_->find(pass.tags[salt], digest);
  if (!target) return {};
  return targets::FindHit{std::move(candidate), std::move(digest), *target};
}

}  // namespace quern::search
