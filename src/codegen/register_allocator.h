// Linear scan over straight-line code. When registers run out, the value needed last goes to memory.
#pragma once

#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "base/inplace_vector.h"
#include "codegen/vector_assembler.h"

namespace quern::codegen {

using VirtualRegister = u64;
using VirtualOperands = InplaceVector<VirtualRegister, 3>;

struct Instruction {
  std::optional<VirtualRegister> out;
  VirtualOperands in;
  std::function<void(Register out, const std::array<Register, 3>& in)> emit;
  bool overwrites_first = false;           // cheapest if `out` takes over the first operand's register
  std::optional<ir::Node> reads_memory{};  // its operation, if the assembler says so
};

// Where values live between runs of straight-line code.
using SpillSlots = std::unordered_map<VirtualRegister, Address>;

// Values that the code does not define are loaded from their homes. Spills use the frame from `first_spill_word`
// on; the result is the end of what they used.
u32 allocate_and_emit(VectorAssembler& assembler, const std::vector<Instruction>& code, const SpillSlots& spill_slots,
                      u32 first_spill_word);

}  // namespace quern::codegen
