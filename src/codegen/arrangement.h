// How a program's code is arranged so that a CPU's four vector pipes have work.
#pragma once

#include "codegen/vector_assembler.h"
#include "ir/stage.h"

namespace quern::codegen {

struct Arrangement {
  u32 streams = 1;  // vectors of rows
  // Each section is a loop over the streams, where otherwise each operation is written out for all of them.
  bool loops_over_streams = false;
};

// It may also reorder the nodes of a section, and cut a section into several.
Arrangement arrange(ir::Staged& staged, Isa isa, const VectorAssembler& assembler, u32 lane_words);

}  // namespace quern::codegen
