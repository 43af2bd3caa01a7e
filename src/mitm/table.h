// Meeting in the middle. A mask's candidates are cut into starts and endings. The targets are taken backwards through
// every ending, into a table of the states that they need, and only the starts are hashed. The position at the cut
// need not be tried either, if it only nudges the state: the keys leave out the bits that it moves.
#pragma once

#include <functional>
#include <unordered_set>

#include "keyspace/mask.h"
#include "mitm/formula.h"

namespace quern::mitm {

// The states that lead to a target from one place in the text. Each is there once, however many endings share it, which
// keeps a weak hash's tables small.
struct Layer {
  std::vector<keyspace::Position> positions;  // from here to the next layer
  std::vector<u64> states;                    // sorted
  // State i has the moves from `first_move[i]` on, in order. A move is a way to fill the positions, times the number of
  // the next layer's states, plus the state that it leads to. In the last layer, it is the number of a digest.
  Words first_move;
  std::vector<u64> moves;
};

struct MitmTable {
  // A start can lead to a target only if its state, under the mask, is one of the keys. They are sorted.
  Formula state;
  u64 key_mask = 0;
  std::vector<u64> keys{};

  // With the last position fastest, candidate `s * endings + e` is start s with ending e. A start has the first ending
  // in place.
  keyspace::Mask starts{};
  Big endings = 1;

  std::optional<keyspace::Position> nudging{};
  std::vector<u64> nudges = {0};  // what each of its choices does to the state
  bool nudges_add = false;

  u64 known = 0;                // the bits of the state that the first layer has
  std::vector<Layer> layers{};  // in the order of the text
  bool is_exact = true;         // or else some endings in the table miss their targets after all
  u64 work = 0;                 // the states that were computed on the way
};

// Adds the digits of a number to a text, the last position's lowest. Doing so again takes them away.
void spell(std::span<const keyspace::Position> positions, u64 number, Bytes& text);

// Follows starts through a meeting's table.
class Completer {
 public:
  // Gets a candidate, the number of its ending, and that of the digest that it should have. False ends the walk.
  using Visit = std::function<bool(const Bytes& candidate, const Big& ending, size_t digest)>;

  // With `once`, it may pass over a digest that it has already reached.
  Completer(const MitmTable& mitm_table, bool once, Visit visit);

  // Visits every candidate of these endings that has a digest, in their order. False if that was cut short.
  bool complete(Bytes start, u64 state, const Interval& endings);

 private:
  bool follow(size_t layer, size_t state, const Big& first_ending);

  const MitmTable& mitm_table_;
  bool once_;
  Visit visit_;
  std::vector<Big> endings_from_;  // by layer
  std::unordered_set<u64> followed_;
  Bytes text_;
  Interval wanted_;
};

}  // namespace quern::mitm
