// What an instruction set must provide. Every register holds lanes of 32 bits.
#pragma once

#include <memory>
#include <optional>

#include "ir/graph.h"

namespace quern::codegen {

enum class Isa { avx2, avx512, avx512_popcount, neon };

// Generated functions are  u32 f(u32* frame, const u32* uniforms, const u32** tables, const u32* columns, u32 count).
struct Address {
  enum class Area : u8 { frame, uniforms, columns };
  Area area = Area::frame;
  u32 word = 0;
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
  // `out` may be the first operand's register, but no other operand's.
  virtual void compute(const ir::Node& node, Register out, const std::array<Register, 3>& in) = 0;
  // Whether an operation commutes, and can take one operand straight from the frame or as a constant. That saves an
  // instruction, and a long hash is limited by how fast they are decoded.
  virtual bool reads_memory(ir::Op /*op*/) const { return false; }
  virtual void compute_with_frame(ir::Op /*op*/, Register /*out*/, Register /*in*/, u32 /*frame_word*/) {}
  virtual void compute_with_constant(ir::Op /*op*/, Register /*out*/, Register /*in*/, u32 /*value*/) {}
  virtual void shift_by_constant(ir::Op op, Register out, Register in, unsigned amount) = 0;

  virtual void begin_loop(u32 count_uniform) = 0;
  virtual void end_loop() = 0;

  // A loop that moves along `columns` and counts `count` down to zero.
  virtual void begin_columns() = 0;
  virtual void leave_columns_if_any_less(Register a, Register b) = 0;
  virtual void end_columns(u32 words_per_column) = 0;
};

std::unique_ptr<VectorAssembler> make_x86_assembler(Isa isa);
std::unique_ptr<VectorAssembler> make_neon_assembler();

}  // namespace quern::codegen
