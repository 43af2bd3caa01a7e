#include "search/mitm_search.h"

#include <algorithm>

#include "gpu/sensors.h"
#include "search/checked_launch.h"
#include "search/equality.h"

namespace quern::search {

// From FNV-1a on an H100 and on Zen 3. Only their ratios matter, and those only roughly.
mitm::Costs default_costs(const gpu::DeviceInfo& device, u64 memory_budget, size_t targets) {
  const double units = device.compute_units;
  const double alone = 1 / (units * (device.is_gpu ? 1.5e10 : 1.5e9)),
               among = 1 / (units * (device.is_gpu ? 1.5e9 : 1.5e8));
  // At the peak, with an entry's two keys as the goal is made of them. The table of the mask before is kept too.
  constexpr u64 entry_bytes = 192, default_budget = u64(1) << 30;
  static const u64 host_bytes = gpu::host_memory_bytes();
  const u64 budget = std::min(
      {memory_budget == ~u64(0) ? default_budget : memory_budget, device.plannable_bytes() / 2, host_bytes / 2});
  return {.candidate = targets == 1 ? alone : among,
          .start = among,
          .entry = 3e-7,
          .match = 5e-6,
          .setup = 0.002 + 4 * double(device.specialize_from) * alone,
          .max_entries = std::min<u64>(budget / entry_bytes, 1 << 28)};
}

MitmSearch::MitmSearch(mitm::MitmTable mitm_table, std::shared_ptr<const targets::Targets> targets, Words open,
                       bool all)
    : mitm_table_(std::move(mitm_table)),
      expression_(mitm_table_.state.as_hash()),
      targets_(std::move(targets)),
      open_(std::move(open)),
      all_(all) {
  Bytes keys;
  for (const u64 key : mitm_table_.keys) keys += mitm::digest_of_word(key);
  const auto key_at = [&](size_t i) { return std::string_view(keys).substr(8 * i, 8); };
  passes_ = std::make_shared<std::vector<Pass>>(1, Pass{one_of(expression_.outer(), mitm_table_.keys.size(), key_at,
                                                               mitm::digest_of_word(mitm_table_.key_mask))});
}

bool MitmSearch::is_met_by(std::string_view digest) const {
  return std::ranges::binary_search(mitm_table_.keys, mitm::word_of_digest(digest) & mitm_table_.key_mask);
}

std::vector<runner::AnyHit> MitmSearch::hits_of(std::span<const Match> matches, Interval& candidates,
                                                size_t maximum) const {
  std::vector<targets::FindHit> solved;
  Big first;
  mitm::Completer completer(mitm_table_, !all_, [&](const Bytes& candidate, const Big& ending, size_t number) {
    const bool has_room = solved.size() < maximum || candidate == solved.back().candidate;
    if (has_room)
      solved.push_back({candidate, {}, open_[number]});
    else
      candidates.end = first + ending;
    return has_room;
  });
  for (const Match& match : matches) {
    first = mitm_table_.endings * match.cell;
    if (!completer.complete(match.start, mitm::word_of_digest(match.digest),
                            {candidates.begin - first, candidates.end - first}))
      break;
  }

  const hash::Salt salt = targets_->salt(0);
  hash_on_host(solved.size(),
               [&](size_t i) { solved[i].digest = targets_->expression().reference(solved[i].candidate, salt); });
  std::vector<runner::AnyHit> hits;
  for (targets::FindHit& hit : solved) {
    const bool is_hit = targets_->find(0, hit.digest) == hit.target;
    require(is_hit || !mitm_table_.is_exact,
            "a candidate that meet in the middle has solved for does not meet its target");
    if (is_hit) hits.emplace_back(std::move(hit));
  }
  return hits;
}

}  // namespace quern::search
