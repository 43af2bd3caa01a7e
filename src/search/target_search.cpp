#include "search/target_search.h"

#include <algorithm>
#include <map>

#include "search/equality.h"

namespace quern::search {

TargetSearch::TargetSearch(std::shared_ptr<const targets::Targets> targets, std::shared_ptr<keyspace::Space> space,
                           bool all, runner::Shard shard, u64 memory_budget)
    : SearchJob(targets->expression(), std::move(space), {.shard = shard}, memory_budget),
      targets_(std::move(targets)),
      all_(all),
      is_solved_(targets_->size()),
      open_in_group_(targets_->groups()),
      open_groups_(targets_->groups()) {
  for (u32 group = 0; group < open_groups_; ++group) open_in_group_[group] = targets_->size_of(group);
}

bool TargetSearch::mark_solved(u32 target) {
  if (is_solved_[target]) return false;
  is_solved_[target] = true;
  ++solved_;
  if (--open_in_group_[targets_->group_of(target)] == 0) --open_groups_;
  return true;
}

// A solved target costs only its reports, but a solved salt its share of the work. Making the passes anew takes
// up to a second for ten million targets.
Passes TargetSearch::passes() {
  const u32 open = targets_->size() - solved_;
  const bool is_stale = 2 * u64(open) <= targets_in_passes_ || 16 * u64(open_groups_) <= 15 * u64(groups_in_passes_);
  if (!passes_ || (is_stale && !all_ && open != 0)) {
    passes_.reset();
    passes_ = make_passes();
    std::tie(targets_in_passes_, groups_in_passes_) = std::pair(open, open_groups_);
  }
  return passes_;
}

Passes TargetSearch::make_passes() const {
  const bool takes_all = all_ || solved_ == targets_->size();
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

  std::vector<Words> members(passes->size());
  const bool has_every_target = passes->size() == 1 && (takes_all || solved_ == 0);  // and so needs no list of them
  for (u32 target = 0; target < targets_->size() && !has_every_target; ++target)
    if (!is_solved_[target] || takes_all) members[pass_of[targets_->group_of(target)]].push_back(target);
  for (size_t i = 0; i < passes->size(); ++i) {
    Pass& pass = (*passes)[i];
    const size_t count = has_every_target ? targets_->size() : members[i].size();
    const auto digest_at = [&](size_t k) { return targets_->digest(has_every_target ? u32(k) : members[i][k]); };
    const std::string_view bit_mask = targets_->mask(pass.tags[0]);
    pass.goal = count == 1 && targets::is_whole(bit_mask) ? equal_to(expression().outer(), Bytes(digest_at(0)))
                                                          : one_of(expression().outer(), count, digest_at, bit_mask);
  }
  std::map<size_t, size_t> salts_by_block;
  for (const Pass& pass : *passes) salts_by_block[pass.salts.length() / 64] += pass.salts.size();
  for (Pass& pass : *passes)
    pass.salts.sharing_a_kernel = passes->size() > 16 ? salts_by_block[pass.salts.length() / 64] : 0;
  std::ranges::stable_sort(*passes, std::greater(), [](const Pass& pass) { return pass.salts.size(); });
  return passes;
}

}  // namespace quern::search
