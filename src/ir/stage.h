// Staging moves each node to the outermost place where its value is known. Midstates, precomputed rounds and
// shared message schedules are all this one pass.
#pragma once

#include <array>
#include <vector>

#include "ir/schedule.h"

namespace quern::ir {

// As bits, so that the stage of a node is the union of its operands' stages.
enum class Stage : u8 { job = 0, row = 1, column = 2, cell = 3 };

// How many words a device can keep for each row (in registers) and each column (in shared memory).
struct Budget {
  size_t row_words = ~size_t(0);
  size_t column_words = ~size_t(0);
};

struct Staged {
  struct Part {
    Code code;
    std::vector<Id> exports;  // what later stages read, in the order of first use; constants are not listed
  };

  Program program;
  std::vector<Stage> stage_of;
  std::array<Part, 4> parts;

  const Graph& graph() const { return program.graph; }
  const Part& operator[](Stage stage) const { return parts[size_t(stage)]; }
  size_t exported_words(Stage stage) const;
};

// Work whose results do not fit the budget is left to the cells.
Staged stage(Program program, const Budget& budget = {});

}  // namespace quern::ir
