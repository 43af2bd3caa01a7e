// The passes from a recorded program to one that a device can run. Each keeps every output's value.
#pragma once

#include "ir/graph.h"

namespace quern::ir {

// Folds constants, and regroups sums and XORs so that terms of one stage meet.
Program simplify(const Program& program);

// Drops what no output needs, and moves invertible last steps of a comparison over to its slower-changing side.
Program trim(const Program& program);

// Sets the score to a word that is zero wherever each value equals its target, and seldom elsewhere. It undoes as
// many of the values' last steps on the targets as pays, and compares one word in the middle.
Program score_equality(Program program, std::span<const Id> values, std::span<const Id> targets);

// Leaves only 32-bit words, and 64-bit ones if `keep_64`.
Program legalize(const Program& program, bool keep_64);

enum class Logic {
  as_written,   // a compiler comes after us
  two_input,    // and, or, xor, and_not
  bit_select,   // those, and logic3 with bit_select_truth
  three_input,  // logic3 with any table
};

// What a kind of device is good at.
struct Target {
  bool has_64_bits = true;
  Logic logic = Logic::as_written;
  bool multiply_pipe = false;  // additions can run beside the logic pipe, which adds a rotation in one step
};

Program lower_logic(const Program& program, Logic logic);
Program lower_sums(const Program& program);

// All of the above, in order.
Program optimize(const Program& program, const Target& target);

}  // namespace quern::ir
