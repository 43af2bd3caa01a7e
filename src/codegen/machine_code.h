// A staged program as three functions for a CPU's vector unit. They pass values through a frame, in which a slot
// has `lane_words` words for each of the `lanes` rows (or columns) that a call handles.
#pragma once

#include <vector>

#include "codegen/vector_assembler.h"
#include "ir/passes.h"
#include "ir/stage.h"

namespace quern::codegen {

struct MachineCode {
  Bytes bytes;
  size_t row_function = 0;
  size_t column_function = 0;
  // Walks `count` columns, each the words that the column function exported. It stops at a column where some
  // row scores below the bound, and returns how many are left, that one included.
  size_t cell_function = 0;

  u32 lanes = 0;
  u32 lane_words = 1;  // 2 in a program with 64-bit words; a 32-bit word is then there twice
  u32 frame_words = 0;
  u32 row_slot = 0, column_slot = 0, score_slot = 0;
  u32 in_use_word = 0;   // the caller says there how many words of a slot matter; the others may not be computed
  u32 memory_slot = 0;   // the first, with one for each word of memory, or of the prologue's scratch table
  u32 address_slot = 0;  // the caller fills it with the number of each word of the first memory slot
  std::vector<std::pair<u32, u32>> state_slots;  // (a word of state, its slot)
  Words next_state_slots, column_export_slots;

  // The uniforms are the bound, the job's arguments, and then these.
  Words constants;

  u32 slot_words() const { return lanes * lane_words; }
};

ir::Target target_of(Isa isa);

// `staged` must have been optimized for target_of(isa).
MachineCode emit_machine_code(const ir::Staged& staged, Isa isa);

}  // namespace quern::codegen
