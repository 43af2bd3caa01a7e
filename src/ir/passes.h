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

// What a device can do with words of 64 bits.
enum class Wide {
  nothing,     // they become two halves
  lanes,       // add, subtract, rotate, shift by a constant, and logic; the rest goes by way of halves
  everything,  // a compiler comes after us
};

// Leaves only words of 32 bits, and of 64 as far as `wide` allows.
Program legalize(const Program& program, Wide wide);
// A vector of 64-bit lanes holds half as many rows, so they pay only where most of the work has that width.
bool repays_wide_lanes(const Program& program);

enum class Logic {
  as_written,   // a compiler comes after us
  two_input,    // and, or, xor, and_not
  bit_select,   // those, and logic3 with bit_select_truth
  three_input,  // logic3 with any table
};

// Which additions go to a multiply pipe, beside a logic pipe that adds a rotation in one step.
enum class Sums {
  as_written,
  varying_by_multiply,  // but not that of a word that is the same for the whole launch
  all_by_multiply,
};

// What a kind of device is good at.
struct Target {
  Wide wide = Wide::everything;
  Logic logic = Logic::as_written;
  Sums sums = Sums::as_written;
  bool rows_branch_together = false;  // as the lanes of a vector do
};

// Makes a branch that differs by row harmless to the rows that need not take it.
Program mask_branches(const Program& program);
Program lower_logic(const Program& program, Logic logic);
Program lower_sums(const Program& program, Sums sums);

// All of the above, in order.
Program optimize(const Program& program, const Target& target);

}  // namespace quern::ir
