// What an instruction set must provide. Every register holds lanes of 32 bits. A 64-bit word takes two of them, and in
// a program that has such words, each 32-bit word fills both.
#pragma once

#include <memory>
#include <optional>
#include <stdexcept>

#include "ir/graph.h"

namespace quern::codegen {

enum class Isa { avx2, avx512, avx512_popcount, neon };

// Generated functions are  u32 f(u32* frame, const u32* uniforms, const u32** tables, const u32* columns, u32 count).
struct Address {
  enum class Area : u8 { frame, uniforms, columns };
  Area area = Area::frame;
  u32 word = 0;
  u8 width = 32;
};

using Register = unsigned;

class VectorAssembler {
 public:
  virtual ~VectorAssembler() = default;

  virtual unsigned lanes() const = 0;
  virtual unsigned registers() const = 0;

  virtual size_t begin_function() = 0;  // returns its offset
  virtual void end_function() = 0;      // the function returns `count`
  virtual Bytes finish() = 0;

  // A vector from the frame, or one word from elsewhere into every lane.
  virtual void load(Register to, Address from) = 0;
  virtual void store(u32 frame_word, Register from) = 0;
  // `out` may be the first operand's register, but no other operand's. The index of a fetch or store counts words of
  // the frame.
  virtual void compute(const ir::Node& node, Register out, const std::array<Register, 3>& in) = 0;
  // Whether an operation commutes, and can take one operand straight from the frame or as a constant. That saves an
  // instruction, and a long hash is limited by how fast they are decoded.
  virtual bool reads_memory(ir::Op /*op*/) const { return false; }
  virtual void compute_with_frame(const ir::Node& /*node*/, Register /*out*/, Register /*in*/, u32 /*frame_word*/) {}
  virtual void compute_with_constant(const ir::Node& /*node*/, Register /*out*/, Register /*in*/, u64 /*value*/) {}
  // A table load whose index is the same in every lane.
  virtual void load_for_all_lanes(const ir::Node& node, Register out, Register index) { compute(node, out, {index}); }
  virtual void shift_by_constant(const ir::Node& node, Register out, Register in, unsigned amount) = 0;

  // Runs what follows only if the first word is below the second. These nest.
  virtual void begin_if_less(Address first, Address second) = 0;
  // Likewise, if any lane is not zero. It cannot repeat.
  virtual void begin_if_any(Register condition) = 0;
  // With `repeats`, it goes back to the test.
  virtual void end_if(bool repeats) = 0;

  // Runs what follows with the frame one vector further on each time, until it has covered as many lanes as that word
  // says. It has no fetch, store or loop.
  virtual void begin_streams(u32 /*frame_word*/) { throw std::logic_error("this assembler has no loop over streams"); }
  virtual void end_streams() {}

  // A loop that moves along `columns` and counts `count` down to zero.
  virtual void begin_columns() = 0;
  virtual void leave_columns_if_any_less(Register a, Register b) = 0;
  virtual void end_columns(u32 words_per_column) = 0;
};

std::unique_ptr<VectorAssembler> make_x86_assembler(Isa isa);
std::unique_ptr<VectorAssembler> make_neon_assembler();

}  // namespace quern::codegen
