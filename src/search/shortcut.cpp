#include "search/shortcut.h"

#include <algorithm>

#include "search/equality.h"

namespace quern {

// From FNV-1a on an H100 and on Zen 3. Only their ratios matter, and those only roughly.
Costs usual_costs(const DeviceInfo& device, u64 memory_budget, size_t targets) {
  const double units = device.compute_units;
  const double alone = 1 / (units * (device.is_gpu ? 1.5e10 : 1.5e9)),
               among = 1 / (units * (device.is_gpu ? 1.5e9 : 1.5e8));
  // At the peak, with an entry's two keys as the goal is made of them. The table of the box before is kept too.
  constexpr u64 entry_bytes = 192, usual_budget = u64(1) << 30;
  const u64 budget = std::min(memory_budget == ~u64(0) ? usual_budget : memory_budget, device.memory_bytes / 2);
  return {.candidate = targets == 1 ? alone : among,
          .start = among,
          .entry = 3e-7,
          .match = 5e-6,
          .setup = 0.002 + 4 * double(device.specialize_from) * alone,
          .most_entries = std::min<u64>(budget / entry_bytes, 1 << 28)};
}

Shortcut::Shortcut(Meeting meeting, std::shared_ptr<const Targets> targets, Words open, bool all)
    : meeting_(std::move(meeting)),
      expression_(meeting_.state.as_hash()),
      targets_(std::move(targets)),
      open_(std::move(open)),
      all_(all) {
  Bytes keys;
  for (const u64 key : meeting_.keys) keys += digest_of_word(key);
  std::vector<std::string_view> digests(meeting_.keys.size());
  for (size_t i = 0; i < digests.size(); ++i) digests[i] = std::string_view(keys).substr(8 * i, 8);
  passes_ = std::make_shared<std::vector<Pass>>(
      1, Pass{one_of(expression_.outer(), digests, digest_of_word(meeting_.key_mask))});
}

bool Shortcut::is_met_by(std::string_view digest) const {
  return std::ranges::binary_search(meeting_.keys, word_of_digest(digest) & meeting_.key_mask);
}

std::vector<Hit> Shortcut::hits_of(std::span<const Match> matches, Interval& candidates, size_t most) const {
  std::vector<Hit> hits;
  const Salt salt = targets_->salt(0);
  Big first;
  Completer completer(meeting_, !all_, [&](const Bytes& candidate, const Big& ending, size_t number) {
    Hit hit{candidate, targets_->expression().reference(candidate, salt), open_[number]};
    const bool is_hit = targets_->find(0, hit.digest) == hit.score;
    require(is_hit || !meeting_.is_exact, "a candidate that algebra has solved for does not meet its target");
    if (is_hit) hits.push_back(std::move(hit));
    if (hits.size() == most) candidates.end = first + ending + 1;
    return hits.size() < most;
  });
  for (const Match& match : matches) {
    first = meeting_.endings * match.cell;
    if (!completer.complete(match.start, word_of_digest(match.digest),
                            {candidates.begin - first, candidates.end - first}))
      break;
  }
  return hits;
}

}  // namespace quern
