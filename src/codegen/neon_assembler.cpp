// NEON, for AArch64's standard calling convention.
#include <asmjit/core.h>
// asmjit has no umbrella header for AArch64 that works on every host.
#include <asmjit/arm/a64assembler.h>

#include "codegen/asmjit_buffer.h"
#include "codegen/vector_assembler.h"

namespace quern::codegen {
namespace {

namespace a64 = asmjit::a64;
using NeonVec = a64::VecV;

class NeonAssembler final : public VectorAssembler {
 public:
  unsigned lanes() const override { return 4; }
  unsigned registers() const override { return 22; }

  size_t begin_function() override { return as_.offset(); }

  void end_function() override {
    as_.mov(a64::w0, count);
    as_.ret(a64::x30);
  }

  Bytes finish() override { return buffer_.bytes(); }

  void load(Register to, Address from) override {
    if (from.area == Address::Area::frame)
      as_.ldr(vector(to).q(), in_frame(from.word));
    else
      as_.ld1r(vector(to, from.width), pointing_at(from));
  }

  void store(u32 frame_word, Register from) override { as_.str(vector(from).q(), in_frame(frame_word)); }

  void compute(const ir::Node& node, Register result, const std::array<Register, 3>& in) override {
    const NeonVec out = vector(result, node.width), a = vector(in[0], node.width), b = vector(in[1], node.width),
                  c = vector(in[2]);
    switch (node.op) {
      case ir::Op::add: as_.add(out, a, b); break;
      case ir::Op::sub: as_.sub(out, a, b); break;
      case ir::Op::resize: node.width == 64 ? as_.ushr(out, a, 32) : as_.trn1(out, a, a); break;
      case ir::Op::mul: as_.mul(out, a, b); break;
      case ir::Op::mul_high:
        as_.umull(s0_.d2(), a.s2(), b.s2());
        as_.umull2(s1_.d2(), a, b);
        as_.uzp2(out, s0_, s1_);
        break;
      case ir::Op::bit_and: as_.and_(out.b16(), a.b16(), b.b16()); break;
      case ir::Op::bit_or: as_.orr(out.b16(), a.b16(), b.b16()); break;
      case ir::Op::bit_xor: as_.eor(out.b16(), a.b16(), b.b16()); break;
      case ir::Op::and_not: as_.bic(out.b16(), b.b16(), a.b16()); break;
      case ir::Op::logic3:
        copy(out, a);
        as_.bsl(out.b16(), b.b16(), c.b16());
        break;
      case ir::Op::shl:
      case ir::Op::shr:
      case ir::Op::sar:
        as_.shl(s0_, b, 27);
        as_.ushr(s0_, s0_, 27);
        if (node.op != ir::Op::shl) as_.neg(s0_, s0_);
        as_.emit(node.op == ir::Op::sar ? Inst::kIdSshl_v : Inst::kIdUshl_v, out, a, s0_);
        break;
      case ir::Op::rotl: {
        const NeonVec rotated = result == in[0] ? vector(registers(), node.width) : out;
        as_.shl(rotated, a, node.detail);
        as_.sri(rotated, a, node.width - node.detail);
        copy(out, rotated);
        break;
      }
      case ir::Op::popcount:
        as_.cnt(out.b16(), a.b16());
        as_.uaddlp(out.h8(), out.b16());
        as_.uaddlp(out, out.h8());
        break;
      case ir::Op::equal:
      case ir::Op::less:
        as_.emit(node.op == ir::Op::equal ? Inst::kIdCmeq_v : Inst::kIdCmhi_v, out, b, a);
        as_.ushr(out, out, 31);
        break;
      case ir::Op::select:
        as_.cmtst(s0_, a, a);
        as_.bsl(s0_.b16(), b.b16(), c.b16());
        copy(out, s0_);
        break;
      case ir::Op::load:
        as_.ldr(table, a64::ptr(tables, int(8 * node.detail)));
        gather(out, table, a);
        break;
      case ir::Op::fetch: gather(out, frame, a); break;
      case ir::Op::store:
        for (u32 lane = 0; lane < lanes(); ++lane) {
          as_.umov(scratch.w(), a.s(lane));
          as_.umov(other.w(), b.s(lane));
          as_.str(other.w(), a64::ptr(frame, scratch, a64::lsl(2)));
        }
        break;
      default: throw std::logic_error("this operation was not lowered for NEON");
    }
  }

  void shift_by_constant(const ir::Node& node, Register out, Register in, unsigned amount) override {
    as_.emit(node.op == ir::Op::shl   ? Inst::kIdShl_v
             : node.op == ir::Op::shr ? Inst::kIdUshr_v
                                      : Inst::kIdSshr_v,
             vector(out, node.width), vector(in, node.width), amount);
  }

  // The difference of two words, taken in 64 bits, has its top bit set if it is negative.
  void begin_if_less(Address first, Address second) override {
    const Loop& loop = open_.emplace_back(Loop{as_.newLabel(), as_.newLabel()});
    as_.bind(loop.top);
    as_.ldr(other.w(), pointing_at(first));
    as_.ldr(scratch.w(), pointing_at(second));
    as_.sub(other, other, scratch);
    as_.lsr(other, other, 63);
    jump_if(Inst::kIdCbz, other, loop.end);
  }

  void begin_if_any(Register condition) override {
    as_.umaxv(s0_.s(), vector(condition));
    as_.umov(scratch.w(), s0_.s(0));
    jump_if(Inst::kIdCbz, scratch.w(), open_.emplace_back(Loop{{}, as_.newLabel()}).end);
  }

  void end_if(bool repeats) override {
    if (repeats) as_.b(open_.back().top);
    as_.bind(open_.back().end);
    open_.pop_back();
  }

  void begin_columns() override {
    column_loop_ = {as_.newLabel(), as_.newLabel()};
    jump_if(Inst::kIdCbz, count, column_loop_.end);
    as_.bind(column_loop_.top);
  }

  void leave_columns_if_any_less(Register a, Register b) override {
    as_.cmhi(s0_, vector(b), vector(a));
    as_.umaxv(s0_.s(), s0_);
    as_.umov(scratch.w(), s0_.s(0));
    jump_if(Inst::kIdCbnz, scratch.w(), column_loop_.end);
  }

  void end_columns(u32 words_per_column) override {
    as_.mov(scratch, 4 * words_per_column);
    as_.add(columns, columns, scratch);
    as_.sub(count, count, 1);
    jump_if(Inst::kIdCbnz, count, column_loop_.top);
    as_.bind(column_loop_.end);
  }

 private:
  using Inst = a64::Inst::Id;
  struct Loop {
    asmjit::Label top, end;
  };

  static constexpr a64::Gp frame = a64::x0, uniforms = a64::x1, tables = a64::x2, columns = a64::x3;
  static constexpr a64::Gp count = a64::w4, other = a64::x5, scratch = a64::x9, table = a64::x10;

  // v8 to v15 belong to the caller.
  static NeonVec vector(Register number, unsigned width = 32) {
    const NeonVec whole = a64::v(number < 8 ? number : number + 8);
    return width == 64 ? whole.d2() : whole.s4();
  }

  void gather(const NeonVec& out, const a64::Gp& base, const NeonVec& index) {
    for (u32 lane = 0; lane < lanes(); ++lane) {
      as_.umov(scratch.w(), index.s(lane));
      as_.ldr(scratch.w(), a64::ptr(base, scratch, a64::lsl(2)));
      as_.ins(out.s(lane), scratch.w());
    }
  }

  void copy(const NeonVec& to, const NeonVec& from) {
    if (to.id() != from.id()) as_.mov(to.b16(), from.b16());
  }

  a64::Mem pointing_at(const a64::Gp& base, u32 word) {
    if (word < 1024) {
      as_.add(scratch, base, 4 * word);
    } else {
      as_.mov(scratch, 4 * word);
      as_.add(scratch, base, scratch);
    }
    return a64::ptr(scratch);
  }

  a64::Mem pointing_at(Address at) {
    return pointing_at(at.area == Address::Area::frame      ? frame
                       : at.area == Address::Area::uniforms ? uniforms
                                                            : columns,
                       at.word);
  }

  a64::Mem in_frame(u32 word) { return word < 16384 ? a64::ptr(frame, int(4 * word)) : pointing_at(frame, word); }

  // A conditional branch reaches only 1 MiB, so it steps over a plain one.
  void jump_if(Inst test, const a64::Gp& value, const asmjit::Label& label) {
    const asmjit::Label stay = as_.newLabel();
    as_.emit(test == Inst::kIdCbz ? Inst::kIdCbnz : Inst::kIdCbz, value, stay);
    as_.b(label);
    as_.bind(stay);
  }

  NeonVec s0_ = vector(22), s1_ = vector(23);  // scratch
  AsmjitBuffer buffer_{asmjit::Arch::kAArch64};
  a64::Assembler as_{buffer_.holder()};
  std::vector<Loop> open_;
  Loop column_loop_;
};

}  // namespace

std::unique_ptr<VectorAssembler> make_neon_assembler() { return std::make_unique<NeonAssembler>(); }

}  // namespace quern::codegen
