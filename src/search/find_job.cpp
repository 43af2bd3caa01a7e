#include "search/find_job.h"

#include <algorithm>
#include <map>

#include "search/equality.h"

namespace quern::search {

FindJob::FindJob(std::shared_ptr<const targets::Targets> targets, std::shared_ptr<keyspace::Space> space, bool all,
                 runner::Shard shard, u64 memory_budget)
    : SearchJob(targets->expression(), std::move(space), {.shard = shard}, memory_budget),
      targets_(std::move(targets)),
      all_(all),
      is_solved_(targets_->size()),
      open_in_group_(targets_->groups()),
      open_groups_(targets_->groups()) {
  for (u32 target = 0; target < targets_->size(); ++target) ++open_in_group_[targets_->group_of(target)];
}

void FindJob::use_mitm(CostModel costs) {
  if (expression().digest_bytes() > 8 || targets_->groups() != 1) return;
  costs_ = std::move(costs);
  set_stripe(u64(1) << 54);  // a launch's worth of starts
}

Bytes FindJob::identity() const {
  return fmt::format("find walk {} {} targets {} all {} {}", uses_mitm() ? text_order_version : order_version,
                     expression().name(), targets_->fingerprint(), all_, describe_slice());
}

runner::Hit FindJob::confirm(const Bytes& record) const {
  const u32 target = record.size() >= 4 ? from_little_endian(record.substr(0, 4))[0] : ~0u;
  if (target < targets_->size()) {
    const u32 group = targets_->group_of(target);
    runner::Hit hit{record.substr(4), expression().reference(record.substr(4), targets_->salt(group)), target};
    if (targets_->find(group, hit.digest) == target) return hit;
  }
  throw Error("a saved hit does not meet its target; start again with --fresh");
}

bool FindJob::accept(const runner::Hit& hit) {
  if (is_solved_[hit.score]) return all_;
  is_solved_[hit.score] = true;
  ++solved_;
  if (--open_in_group_[targets_->group_of(hit.score)] == 0) --open_groups_;
  return true;
}

EnumerationOrder FindJob::order(const keyspace::Mask& mask) const {
  return uses_mitm() ? in_text_order(mask) : one_word_first(mask, expression());
}

// A table is sized for the work that is likely left: enough to hit each target by chance, or far more than has failed.
std::optional<MitmPlan> FindJob::mitm_plan(const keyspace::PlacedMask& placed, const Big& index,
                                           const gpu::DeviceInfo& device) const {
  if (!uses_mitm() || goal_met()) return std::nullopt;
  const Big left = placed.first + placed.mask.count - index;
  const Big ahead = all_ ? left : std::min(left, std::max(Big(Big(4) << targets_->min_bits()), Big(64 * index)));
  const mitm::Costs costs = costs_(device, memory_budget(), all_ ? targets_->size() : targets_->size() - solved_);
  const double candidates = std::min(ahead, Big(Big(1) << 512)).get_d();
  if (candidates * costs.candidate < 2 * (costs.setup + costs.entry * targets_->size())) return std::nullopt;

  mitm::Sought sought{expression(), targets_->salt(0), {}, mitm::word_of_digest(targets_->mask(0))};
  Words open;
  for (u32 target = 0; target < targets_->size(); ++target) {
    if (is_solved_[target] && !all_) continue;
    open.push_back(target);
    sought.digests.push_back(mitm::word_of_digest(targets_->digest(target)));
  }
  const auto make = [=, mask = placed.mask, targets = targets_, all = all_]() -> std::shared_ptr<const MitmSearch> {
    std::optional<mitm::MitmTable> mitm_table = plan_table(sought, mask, candidates, costs);
    return mitm_table ? std::make_shared<MitmSearch>(std::move(*mitm_table), targets, open, all) : nullptr;
  };
  return MitmPlan{Background<std::shared_ptr<const MitmSearch>>(make), index + ahead};
}

// A solved target costs only its reports, but a solved salt its share of the work. Making the passes anew takes
// about a second for ten million targets.
Passes FindJob::passes() {
  const u32 open = targets_->size() - solved_;
  const bool is_stale = 2 * u64(open) <= targets_in_passes_ || 16 * u64(open_groups_) <= 15 * u64(groups_in_passes_);
  if (!passes_ || (is_stale && !all_ && open != 0)) {
    passes_.reset();
    passes_ = make_passes();
    std::tie(targets_in_passes_, groups_in_passes_) = std::pair(open, open_groups_);
  }
  return passes_;
}

Passes FindJob::make_passes() const {
  const bool takes_all = all_ || goal_met();
  const auto passes = std::make_shared<std::vector<Pass>>();
  std::map<std::array<size_t, 3>, u32> pass_by_form;
  Words pass_of(targets_->groups());
  for (u32 group = 0; group < targets_->groups(); ++group) {
    if (open_in_group_[group] == 0 && !takes_all) continue;
    const hash::Salt salt = targets_->salt(group);
    const auto [place, is_new] = pass_by_form.try_emplace(
        {targets_->kind_of(group), salt.bytes.size(), to_utf16le(salt.bytes).size()}, passes->size());
    pass_of[group] = place->second;
    if (is_new)
      passes->push_back({nullptr, Salts(salt)});
    else
      (*passes)[place->second].salts.add(salt.bytes);
    (*passes)[place->second].tags.push_back(group);
  }

  std::vector<std::vector<std::string_view>> digests(passes->size());
  for (u32 target = 0; target < targets_->size(); ++target)
    if (!is_solved_[target] || takes_all)
      digests[pass_of[targets_->group_of(target)]].push_back(targets_->digest(target));
  for (size_t i = 0; i < passes->size(); ++i) {
    Pass& pass = (*passes)[i];
    const std::string_view bit_mask = targets_->mask(pass.tags[0]);
    const bool is_one_digest = digests[i].size() == 1 && targets::is_whole(bit_mask) && pass.salts.iterations() == 0;
    pass.goal = is_one_digest ? equal_to(expression().outer(), Bytes(digests[i][0]))
                              : one_of(expression().outer(), digests[i], bit_mask);
  }
  std::ranges::stable_sort(*passes, std::greater(), [](const Pass& pass) { return pass.salts.size(); });
  return passes;
}

std::optional<runner::Hit> FindJob::judge(const Pass& pass, u32 salt, Bytes candidate, Bytes digest) const {
  const std::optional<u32> target = targets_->find(pass.tags[salt], digest);
  if (!target) return std::nullopt;
  return runner::Hit{std::move(candidate), std::move(digest), *target};
}

}  // namespace quern::search
