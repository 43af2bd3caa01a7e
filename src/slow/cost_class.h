// Salts that one launch can take together: they have one scheme, one set of costs, and one length.
#pragma once

#include <unordered_set>

#include "hash/scheme.h"
#include "targets/targets.h"

namespace quern::slow {

struct CostClass {
  std::shared_ptr<const targets::Targets> targets;
  Words groups;       // of the targets, one for each salt
  hash::Salt model;   // the first
  double seconds;     // that a guess takes on one core
  u64 scratch_bytes;  // that it needs

  // For recorded work. A row may be a hit if the first words of its digest, under the mask, have one of these prints.
  std::shared_ptr<Words> salts{};
  Words mask{};
  std::unordered_set<u64> prints{};

  const hash::Scheme& scheme() const { return *model.scheme; }
  hash::Salt salt(u32 number) const { return targets->salt(groups[number]); }
  u64 print_of(u32 salt, const u32* halves, size_t stride) const;
  u64 print_of(u32 salt, Bytes digest) const;
};
using CostClasses = std::vector<std::shared_ptr<const CostClass>>;

// The cheapest first.
CostClasses cost_classes_of(const std::shared_ptr<const targets::Targets>& targets);

}  // namespace quern::slow
