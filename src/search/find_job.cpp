#include "search/find_job.h"

#include <algorithm>
#include <map>

#include "search/equality.h"

namespace quern {

FindJob::FindJob(std::shared_ptr<const Targets> targets, std::shared_ptr<Space> space, bool all, Shard shard,
                 u64 memory_budget)
    : SearchJob(targets->expression(), std::move(space), {.shard = shard}, memory_budget),
      targets_(std::move(targets)),
      all_(all),
      is_solved_(targets_->size()),
      open_in_group_(targets_->groups()),
      open_groups_(targets_->groups()) {
  for (u32 target = 0; target < targets_->size(); ++target) ++open_in_group_[targets_->group_of(target)];
}

void FindJob::use_algebra(CostModel costs) {
  if (expression().digest_bytes() > 8 || targets_->groups() != 1) return;
  costs_ = std::move(costs);
  set_stripe(u64(1) << 54);  // a launch's worth of starts
}

Bytes FindJob::identity() const {
  return fmt::format("find walk {} {} targets {} all {} {}", uses_algebra() ? text_order_version : walk_order_version,
                     expression().name(), targets_->fingerprint(), all_, describe_route());
}

Hit FindJob::confirm(const Bytes& record) const {
  const u32 target = record.size() >= 4 ? from_little_endian(record.substr(0, 4))[0] : ~0u;
  if (target < targets_->size()) {
    const u32 group = targets_->group_of(target);
    Hit hit{record.substr(4), expression().reference(record.substr(4), targets_->salt(group)), target};
    if (targets_->find(group, hit.digest) == target) return hit;
  }
  throw Error("a saved hit does not meet its target; start again with --fresh");
}

bool FindJob::accept(const Hit& hit) {
  if (is_solved_[hit.score]) return all_;
  is_solved_[hit.score] = true;
  ++solved_;
  if (--open_in_group_[targets_->group_of(hit.score)] == 0) --open_groups_;
  return true;
}

Walk FindJob::walk(const Box& box) const {
  return uses_algebra() ? in_text_order(box) : one_word_first(box, expression());
}

// A table is sized for the work that is likely left: enough to hit each target by chance, or far more than has failed.
std::optional<Prospect> FindJob::prospect(const PlacedBox& placed, const Big& index, const DeviceInfo& device) const {
  if (!uses_algebra() || goal_met()) return std::nullopt;
  const Big left = placed.first + placed.box.count - index;
  const Big ahead = all_ ? left : std::min(left, std::max(Big(Big(4) << targets_->fewest_bits()), Big(64 * index)));
  const Costs costs = costs_(device, memory_budget(), all_ ? targets_->size() : targets_->size() - solved_);
  const double candidates = std::min(ahead, Big(Big(1) << 512)).get_d();
  if (candidates * costs.candidate < 2 * (costs.setup + costs.entry * targets_->size())) return std::nullopt;

  Sought sought{expression(), targets_->salt(0), {}, word_of_digest(targets_->mask(0))};
  Words open;
  for (u32 target = 0; target < targets_->size(); ++target) {
    if (is_solved_[target] && !all_) continue;
    open.push_back(target);
    sought.digests.push_back(word_of_digest(targets_->digest(target)));
  }
  const auto make = [=, box = placed.box, targets = targets_, all = all_]() -> std::shared_ptr<const Shortcut> {
    std::optional<Meeting> meeting = plan_meeting(sought, box, candidates, costs);
    return meeting ? std::make_shared<Shortcut>(std::move(*meeting), targets, open, all) : nullptr;
  };
  return Prospect{Background<std::shared_ptr<const Shortcut>>(make), index + ahead};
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
    const Salt salt = targets_->salt(group);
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
    const std::string_view mask = targets_->mask(pass.tags[0]);
    const bool is_one_digest = digests[i].size() == 1 && is_whole(mask) && pass.salts.iterations() == 0;
    pass.goal = is_one_digest ? equal_to(expression().outer(), Bytes(digests[i][0]))
                              : one_of(expression().outer(), digests[i], mask);
  }
  std::ranges::stable_sort(*passes, std::greater(), [](const Pass& pass) { return pass.salts.size(); });
  return passes;
}

std::optional<Hit> FindJob::judge(const Pass& pass, u32 salt, Bytes candidate, Bytes digest) const {
  const std::optional<u32> target = targets_->find(pass.tags[salt], digest);
  if (!target) return std::nullopt;
  return Hit{std::move(candidate), std::move(digest), *target};
}

}  // namespace quern
