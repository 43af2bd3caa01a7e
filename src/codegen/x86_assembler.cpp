// AVX2 and AVX-512, for the System V calling convention.
#include <asmjit/x86.h>

#include <map>

#include "codegen/asmjit_buffer.h"
#include "codegen/vector_assembler.h"

namespace quern::codegen {
namespace {

namespace x86 = asmjit::x86;
using x86::Vec;

class X86Assembler final : public VectorAssembler {
 public:
  explicit X86Assembler(Isa isa)
      : wide_(isa != Isa::avx2),
        has_popcount_(isa == Isa::avx512_popcount),
        s0_(vector(registers())),
        s1_(vector(registers() + 1)) {}

  unsigned lanes() const override { return wide_ ? 16 : 8; }
  unsigned registers() const override { return wide_ ? 30 : 14; }

  size_t begin_function() override {
    as_.align(asmjit::AlignMode::kCode, 64);
    return as_.offset();
  }

  void end_function() override {
    as_.mov(x86::eax, count);
    as_.vzeroupper();
    as_.ret();
  }

  Bytes finish() override {
    as_.align(asmjit::AlignMode::kData, 64);
    for (const auto& [pattern, label] : pool_) {
      as_.bind(label);
      for (unsigned i = 0; i < lanes(); i += 4) as_.embed(pattern.data(), sizeof pattern);
    }
    return buffer_.bytes();
  }

  void load(Register to, Address from) override {
    if (from.area == Address::Area::frame)
      as_.vmovups(vector(to), word(frame, from.word));
    else
      as_.vbroadcastss(vector(to), word(from.area == Address::Area::uniforms ? uniforms : columns, from.word, 4));
  }

  void store(u32 frame_word, Register from) override { as_.vmovups(word(frame, frame_word), vector(from)); }

  void compute(const ir::Node& node, Register result, const std::array<Register, 3>& in) override {
    const Vec out = vector(result), a = vector(in[0]), b = vector(in[1]), c = vector(in[2]);
    switch (node.op) {
      case ir::Op::add: as_.vpaddd(out, a, b); break;
      case ir::Op::sub: as_.vpsubd(out, a, b); break;
      case ir::Op::mul: as_.vpmulld(out, a, b); break;
      case ir::Op::mul_high: multiply_high(out, a, b); break;
      case ir::Op::bit_and:
      case ir::Op::bit_or:
      case ir::Op::bit_xor:
      case ir::Op::and_not: logic(node.op, out, a, b); break;
      case ir::Op::logic3:
        if (result != in[0]) as_.vmovaps(out, a);
        as_.vpternlogd(out, b, c, node.detail);
        break;
      case ir::Op::shl:
      case ir::Op::shr:
      case ir::Op::sar:
        logic(ir::Op::bit_and, s0_, b, splat(31));
        as_.emit(node.op == ir::Op::shl   ? Inst::kIdVpsllvd
                 : node.op == ir::Op::shr ? Inst::kIdVpsrlvd
                                          : Inst::kIdVpsravd,
                 out, a, s0_);
        break;
      case ir::Op::rotl: rotate(out, a, unsigned(node.detail)); break;
      case ir::Op::popcount: popcount(out, a); break;
      // Comparisons go by unsigned minimum and maximum, which need no mask registers.
      case ir::Op::equal:
        logic(ir::Op::bit_xor, s0_, a, b);
        as_.vpminud(s0_, s0_, splat(1));
        logic(ir::Op::bit_xor, out, s0_, splat(1));
        break;
      case ir::Op::less: as_.vpminud(out, nonzero_where_less(a, b), splat(1)); break;
      case ir::Op::select:
        as_.vpminud(s0_, a, splat(1));
        as_.vpsubd(s0_, s0_, splat(1));
        logic(ir::Op::bit_xor, s1_, b, c);
        logic(ir::Op::bit_and, s0_, s0_, s1_);
        logic(ir::Op::bit_xor, out, s0_, b);
        break;
      case ir::Op::load:
        as_.mov(table, x86::ptr(tables, int(8 * node.detail)));
        gather(out, a);
        break;
      default: throw std::logic_error("this operation was not lowered for x86");
    }
  }

  bool reads_memory(ir::Op op) const override {
    return op == ir::Op::add || op == ir::Op::bit_and || op == ir::Op::bit_or || op == ir::Op::bit_xor;
  }

  void compute_with_frame(ir::Op op, Register out, Register in, u32 frame_word) override {
    with_memory(op, out, in, word(frame, frame_word));
  }
  void compute_with_constant(ir::Op op, Register out, Register in, u32 value) override {
    with_memory(op, out, in, splat(value));
  }

  void shift_by_constant(ir::Op op, Register out, Register in, unsigned amount) override {
    as_.emit(op == ir::Op::shl   ? Inst::kIdVpslld
             : op == ir::Op::shr ? Inst::kIdVpsrld
                                 : Inst::kIdVpsrad,
             vector(out), vector(in), amount);
  }

  void begin_loop(u32 count_uniform) override {
    as_.mov(passes, word(uniforms, count_uniform));
    loop_ = open(passes);
  }
  void end_loop() override { close(loop_, passes); }

  void begin_columns() override { column_loop_ = open(count); }

  void leave_columns_if_any_less(Register a, Register b) override {
    const Vec less = nonzero_where_less(vector(a), vector(b));
    if (wide_) {
      as_.vptestmd(x86::k1, less, less);
      as_.kortestw(x86::k1, x86::k1);
    } else {
      as_.vptest(less, less);
    }
    as_.jnz(column_loop_.end);
  }

  void end_columns(u32 words_per_column) override {
    as_.add(columns, 4 * words_per_column);
    close(column_loop_, count);
  }

 private:
  using Inst = x86::Inst::Id;
  using Pattern = std::array<u32, 4>;
  struct Loop {
    asmjit::Label top, end;
  };

  static constexpr x86::Gp frame = x86::rdi, uniforms = x86::rsi, tables = x86::rdx, columns = x86::rcx;
  static constexpr x86::Gp count = x86::r8d, passes = x86::r9d, table = x86::r10;

  Vec vector(Register number) const { return wide_ ? Vec(x86::zmm(number)) : Vec(x86::ymm(number)); }
  static x86::Mem word(const x86::Gp& base, u32 index, u32 size = 0) { return x86::ptr(base, int(4 * index), size); }

  x86::Mem pooled(const Pattern& pattern) {
    if (!pool_.contains(pattern)) pool_[pattern] = as_.newLabel();
    return x86::ptr(pool_[pattern]);
  }
  x86::Mem splat(u32 value) { return pooled({value, value, value, value}); }

  Loop open(const x86::Gp& counter) {
    Loop loop{as_.newLabel(), as_.newLabel()};
    as_.test(counter, counter);
    as_.jz(loop.end);
    as_.align(asmjit::AlignMode::kCode, 32);
    as_.bind(loop.top);
    return loop;
  }

  void close(const Loop& loop, const x86::Gp& counter) {
    as_.dec(counter);
    as_.jnz(loop.top);
    as_.bind(loop.end);
  }

  void logic(ir::Op op, const Vec& out, const Vec& a, const asmjit::Operand& b) {
    const auto [narrow, wide] = op == ir::Op::bit_and   ? std::pair(Inst::kIdVpand, Inst::kIdVpandd)
                                : op == ir::Op::bit_or  ? std::pair(Inst::kIdVpor, Inst::kIdVpord)
                                : op == ir::Op::bit_xor ? std::pair(Inst::kIdVpxor, Inst::kIdVpxord)
                                                        : std::pair(Inst::kIdVpandn, Inst::kIdVpandnd);
    as_.emit(wide_ ? wide : narrow, out, a, b);
  }

  void with_memory(ir::Op op, Register out, Register in, const x86::Mem& other) {
    if (op == ir::Op::add)
      as_.vpaddd(vector(out), vector(in), other);
    else
      logic(op, vector(out), vector(in), other);
  }

  Vec nonzero_where_less(const Vec& a, const Vec& b) {
    as_.vpmaxud(s0_, a, b);
    as_.vpsubd(s0_, s0_, a);
    return s0_;
  }

  void rotate(const Vec& out, const Vec& a, unsigned amount) {
    if (wide_) {
      as_.vprold(out, a, amount);
      return;
    }
    as_.vpsrld(s0_, a, 32 - amount);
    as_.vpslld(out, a, amount);
    logic(ir::Op::bit_or, out, out, s0_);
  }

  void multiply_high(const Vec& out, const Vec& a, const Vec& b) {
    as_.vpsrlq(s0_, a, 32);
    as_.vpsrlq(s1_, b, 32);
    as_.vpmuludq(s0_, s0_, s1_);
    logic(ir::Op::bit_and, s0_, s0_, pooled({0, ~0u, 0, ~0u}));
    as_.vpmuludq(s1_, a, b);
    as_.vpsrlq(s1_, s1_, 32);
    logic(ir::Op::bit_or, out, s0_, s1_);
  }

  // Looks each half byte up in a table, and adds them in three steps.
  void popcount(const Vec& out, const Vec& a) {
    if (has_popcount_) {
      as_.vpopcntd(out, a);
      return;
    }
    as_.vpsrld(s0_, a, 4);
    logic(ir::Op::bit_and, s0_, s0_, splat(0x0f0f0f0f));
    logic(ir::Op::bit_and, s1_, a, splat(0x0f0f0f0f));
    as_.vmovups(out, pooled({0x02010100, 0x03020201, 0x03020201, 0x04030302}));
    as_.vpshufb(s0_, out, s0_);
    as_.vpshufb(s1_, out, s1_);
    as_.vpaddb(s0_, s0_, s1_);
    as_.vpmaddubsw(s0_, s0_, splat(0x01010101));
    as_.vpmaddwd(out, s0_, splat(0x00010001));
  }

  void gather(const Vec& out, const Vec& index) {
    logic(ir::Op::bit_xor, s0_, s0_, s0_);
    if (wide_) {
      as_.kxnorw(x86::k1, x86::k1, x86::k1);
      as_.k(x86::k1).vpgatherdd(s0_, x86::ptr(table, index, 2));
    } else {
      as_.vpcmpeqd(s1_, s1_, s1_);
      as_.vpgatherdd(s0_, x86::ptr(table, index, 2), s1_);
    }
    as_.vmovaps(out, s0_);
  }

  bool wide_, has_popcount_;
  Vec s0_, s1_;  // scratch
  AsmjitBuffer buffer_{asmjit::Arch::kX64};
  x86::Assembler as_{buffer_.holder()};
  std::map<Pattern, asmjit::Label> pool_;
  Loop loop_, column_loop_;
};

}  // namespace

std::unique_ptr<VectorAssembler> make_x86_assembler(Isa isa) { return std::make_unique<X86Assembler>(isa); }

}  // namespace quern::codegen
