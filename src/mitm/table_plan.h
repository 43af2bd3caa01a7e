// Where to cut a mask for a meeting, and its table.
#pragma once

#include "hash/expression.h"
#include "mitm/table.h"

namespace quern::mitm {

// Targets of one salt and mask.
struct Sought {
  hash::Expression expression;
  hash::Salt salt;
  std::vector<u64> digests;  // these and the mask as `word_of_digest` gives them
  u64 bit_mask;
};

// In seconds.
struct Costs {
  double candidate;  // by brute force
  double start;      // with its look-up among the keys
  double entry;      // of the table, which the host makes
  double match;      // of a start with a key, which the host follows up
  double setup;      // of a kernel
  size_t max_entries;
};

// The one that is cheapest for so many of a mask's candidates. Nothing if brute force is cheaper still.
std::optional<MitmTable> plan_table(const Sought& sought, const keyspace::Mask& mask, double candidates,
                                    const Costs& costs);

}  // namespace quern::mitm
