// Where to cut a box for a meeting, and its table.
#pragma once

#include "hash/expression.h"
#include "invert/meeting.h"

namespace quern {

// Targets of one salt and mask.
struct Sought {
  Expression expression;
  Salt salt;
  std::vector<u64> digests;  // these and the mask as `word_of_digest` gives them
  u64 mask;
};

// In seconds.
struct Costs {
  double candidate;  // by brute force
  double start;      // with its look-up among the keys
  double entry;      // of the table, which the host makes
  double match;      // of a start with a key, which the host follows up
  double setup;      // of a kernel
  size_t most_entries;
};

// The one that is cheapest for so many of a box's candidates. Nothing if brute force is cheaper still.
std::optional<Meeting> plan_meeting(const Sought& sought, const Box& box, double candidates, const Costs& costs);

}  // namespace quern
