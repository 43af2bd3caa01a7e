// Meeting in the middle. A box's candidates are cut into starts and endings. The targets are taken backwards through
// every ending, into a table of the states that they need, and only the starts are hashed. The position at the cut
// need not be tried either, if it only nudges the state: the keys leave out the bits that it moves.
#pragma once

#include <functional>

#include "invert/step.h"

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

class Meeting {
 public:
  // The cut that is cheapest for so many of a box's candidates. Nothing if brute force is cheaper still.
  static std::optional<Meeting> plan(const Sought& sought, const Box& box, double candidates, const Costs& costs);

  // With the last position fastest, candidate `s * endings() + e` is start s with ending e. A start has the first
  // ending in place.
  const Box& starts() const { return starts_; }
  const Big& endings() const { return endings_; }
  Bytes candidate(Bytes start, u64 ending) const;

  // A start can lead to a target only if its state, under the mask, is one of the keys. They are sorted.
  const Formula& state() const { return state_; }
  u64 key_mask() const { return key_mask_; }
  const std::vector<u64>& keys() const { return keys_; }

  // Every ending that takes this state to a digest, and perhaps a few that do not.
  void for_each_ending(u64 state, const std::function<void(size_t digest, u64 ending)>& visit) const;

  // How many entries were computed on the way.
  u64 work() const { return work_; }

 private:
  friend class MeetingPlanner;

  struct Entry {
    u64 state;
    u64 code;  // its ending times the number of digests, plus its digest
  };

  explicit Meeting(Formula state) : state_(std::move(state)) {}

  Formula state_;
  Box starts_;
  Big endings_;
  std::vector<Position> ending_positions_;
  u64 known_ = 0, key_mask_ = 0;
  std::vector<u64> keys_;
  std::vector<Entry> entries_;  // by state
  size_t digests_ = 0;
  std::vector<u64> nudges_;  // what each choice at the cut does to the state; just a 0 if there is no such position
  bool nudges_add_ = false;
  u64 work_ = 0;
};

}  // namespace quern
