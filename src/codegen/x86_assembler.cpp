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
      : has_avx512_(isa != Isa::avx2),
        has_popcount_(isa == Isa::avx512_popcount),
        s0_(vector(registers())),
        s1_(vector(registers() + 1)) {}

  unsigned lanes() const override { return has_avx512_ ? 16 : 8; }
  unsigned registers() const override { return has_avx512_ ? 30 : 14; }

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
      as_.emit(from.width == 64 ? Inst::kIdVbroadcastsd : Inst::kIdVbroadcastss, vector(to), word_at(from));
  }

  void store(u32 frame_word, Register from) override { as_.vmovups(word(frame, frame_word), vector(from)); }

  void compute(const ir::Node& node, Register result, const std::array<Register, 3>& in) override {
    const Vec out = vector(result), a = vector(in[0]), b = vector(in[1]), c = vector(in[2]);
    switch (node.op) {
      case ir::Op::add: add(node, out, a, b); break;
      case ir::Op::sub: as_.emit(node.width == 64 ? Inst::kIdVpsubq : Inst::kIdVpsubd, out, a, b); break;
      case ir::Op::resize: node.width == 64 ? as_.vpsrlq(out, a, 32) : as_.vpshufd(out, a, 0b10100000); break;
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
      case ir::Op::rotl: rotate(node, out, a); break;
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
        gather(out, table, a);
        break;
      case ir::Op::fetch: gather(out, frame, a); break;
      case ir::Op::store: scatter(a, b); break;
      default: throw std::logic_error("this operation was not lowered for x86");
    }
  }

  bool reads_memory(ir::Op op) const override {
    return op == ir::Op::add || op == ir::Op::bit_and || op == ir::Op::bit_or || op == ir::Op::bit_xor;
  }

  void compute_with_frame(const ir::Node& node, Register out, Register in, u32 frame_word) override {
    with_memory(node, out, in, word(frame, frame_word));
  }
  void compute_with_constant(const ir::Node& node, Register out, Register in, u64 value) override {
    const auto low = u32(value), high = u32(value >> (node.width - 32));
    with_memory(node, out, in, pooled({low, high, low, high}));
  }

  void load_for_all_lanes(const ir::Node& node, Register out, Register index) override {
    as_.mov(table, x86::ptr(tables, int(8 * node.detail)));
    as_.vmovd(x86::eax, x86::xmm(index));
    as_.vbroadcastss(vector(out), x86::ptr(table, x86::rax, 2, 0, 4));
  }

  void shift_by_constant(const ir::Node& node, Register out, Register in, unsigned amount) override {
    as_.emit(shift_of(node.op, node.width), vector(out), vector(in), amount);
  }

  void begin_if_less(Address first, Address second) override {
    const Loop& loop = open_.emplace_back(Loop{as_.newLabel(), as_.newLabel()});
    as_.bind(loop.top);
    as_.mov(x86::eax, word_at(first));
    as_.cmp(x86::eax, word_at(second));
    as_.jae(loop.end);
  }

  void begin_if_any(Register condition) override {
    test_for_zero(vector(condition));
    as_.jz(open_.emplace_back(Loop{{}, as_.newLabel()}).end);
  }

  void end_if(bool repeats) override {
    if (repeats) as_.jmp(open_.back().top);
    as_.bind(open_.back().end);
    open_.pop_back();
  }

  void begin_streams(u32 frame_word) override {
    as_.mov(x86::r9d, word(frame, frame_word));
    as_.mov(x86::r11, frame);
    as_.bind(stream_loop_ = as_.newLabel());
  }

  void end_streams() override {
    as_.add(frame, 4 * lanes());
    as_.sub(x86::r9d, lanes());
    as_.jg(stream_loop_);
    as_.mov(frame, x86::r11);
  }

  void begin_columns() override {
    column_loop_ = {as_.newLabel(), as_.newLabel()};
    as_.test(count, count);
    as_.jz(column_loop_.end);
    as_.align(asmjit::AlignMode::kCode, 32);
    as_.bind(column_loop_.top);
  }

  void leave_columns_if_any_less(Register a, Register b) override {
    test_for_zero(nonzero_where_less(vector(a), vector(b)));
    as_.jnz(column_loop_.end);
  }

  void end_columns(u32 words_per_column) override {
    as_.add(columns, 4 * words_per_column);
    as_.dec(count);
    as_.jnz(column_loop_.top);
    as_.bind(column_loop_.end);
  }

 private:
  using Inst = x86::Inst::Id;
  using Pattern = std::array<u32, 4>;
  struct Loop {
    asmjit::Label top, end;
  };

  static constexpr x86::Gp frame = x86::rdi, uniforms = x86::rsi, tables = x86::rdx, columns = x86::rcx;
  static constexpr x86::Gp count = x86::r8d, table = x86::r10;

  Vec vector(Register number) const { return has_avx512_ ? Vec(x86::zmm(number)) : Vec(x86::ymm(number)); }
  static x86::Mem word(const x86::Gp& base, u32 index, u32 size = 0) { return x86::ptr(base, int(4 * index), size); }

  static x86::Mem word_at(Address at) {
    const x86::Gp& base = at.area == Address::Area::frame      ? frame
                          : at.area == Address::Area::uniforms ? uniforms
                                                               : columns;
    return word(base, at.word, at.width / 8);
  }

  static Inst shift_of(ir::Op op, unsigned width) {
    if (op == ir::Op::shl) return width == 64 ? Inst::kIdVpsllq : Inst::kIdVpslld;
    return width == 64 ? Inst::kIdVpsrlq : op == ir::Op::shr ? Inst::kIdVpsrld : Inst::kIdVpsrad;
  }

  x86::Mem pooled(const Pattern& pattern) {
    if (!pool_.contains(pattern)) pool_[pattern] = as_.newLabel();
    return x86::ptr(pool_[pattern]);
  }
  x86::Mem splat(u32 value) { return pooled({value, value, value, value}); }

  // A last operand among the first eight registers saves a byte.
  static bool is_shorter_swapped(const Vec& a, const asmjit::Operand& b) { return b.isReg() && b.id() > a.id(); }

  void logic(ir::Op op, const Vec& out, const Vec& a, const asmjit::Operand& b) {
    const auto [narrow, wide] = op == ir::Op::bit_and   ? std::pair(Inst::kIdVpand, Inst::kIdVpandd)
                                : op == ir::Op::bit_or  ? std::pair(Inst::kIdVpor, Inst::kIdVpord)
                                : op == ir::Op::bit_xor ? std::pair(Inst::kIdVpxor, Inst::kIdVpxord)
                                                        : std::pair(Inst::kIdVpandn, Inst::kIdVpandnd);
    const bool swaps = op != ir::Op::and_not && is_shorter_swapped(a, b);
    swaps ? as_.emit(has_avx512_ ? wide : narrow, out, b, a) : as_.emit(has_avx512_ ? wide : narrow, out, a, b);
  }

  void add(const ir::Node& node, const Vec& out, const Vec& a, const asmjit::Operand& b) {
    as_.emit(node.width == 64 ? Inst::kIdVpaddq : Inst::kIdVpaddd, out, a, b);
  }

  void with_memory(const ir::Node& node, Register out, Register in, const x86::Mem& other) {
    if (node.op == ir::Op::add)
      add(node, vector(out), vector(in), other);
    else
      logic(node.op, vector(out), vector(in), other);
  }

  void test_for_zero(const Vec& lanes) {
    if (has_avx512_) {
      as_.vptestmd(x86::k1, lanes, lanes);
      as_.kortestw(x86::k1, x86::k1);
    } else {
      as_.vptest(lanes, lanes);
    }
  }

  Vec nonzero_where_less(const Vec& a, const Vec& b) {
    as_.vpmaxud(s0_, a, b);
    as_.vpsubd(s0_, s0_, a);
    return s0_;
  }

  void rotate(const ir::Node& node, const Vec& out, const Vec& a) {
    if (has_avx512_) {
      as_.emit(node.width == 64 ? Inst::kIdVprolq : Inst::kIdVprold, out, a, node.detail);
      return;
    }
    if (node.detail % 8 == 0) {
      std::array<u8, 16> from{};
      for (size_t i = 0, size = node.width / 8; i < from.size(); ++i)
        from[i] = u8(i / size * size + (i - node.detail / 8) % size);
      as_.vpshufb(out, a, pooled(std::bit_cast<Pattern>(from)));
      return;
    }
    as_.emit(shift_of(ir::Op::shr, node.width), s0_, a, node.width - node.detail);
    as_.emit(shift_of(ir::Op::shl, node.width), out, a, node.detail);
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

  void gather(const Vec& out, const x86::Gp& base, const Vec& index) {
    logic(ir::Op::bit_xor, s0_, s0_, s0_);
    if (has_avx512_) {
      as_.kxnorw(x86::k1, x86::k1, x86::k1);
      as_.k(x86::k1).vpgatherdd(s0_, x86::ptr(base, index, 2));
    } else {
      as_.vpcmpeqd(s1_, s1_, s1_);
      as_.vpgatherdd(s0_, x86::ptr(base, index, 2), s1_);
    }
    as_.vmovaps(out, s0_);
  }

  // Lane by lane, through the 128 bytes below the stack pointer, which a function that calls no other may use.
  void scatter(const Vec& index, const Vec& value) {
    as_.vmovups(x86::ptr(x86::rsp, -128), index);
    as_.vmovups(x86::ptr(x86::rsp, -64), value);
    for (int byte = 0; byte < int(4 * lanes()); byte += 4) {
      as_.mov(x86::eax, x86::ptr(x86::rsp, byte - 128));
      as_.mov(x86::r9d, x86::ptr(x86::rsp, byte - 64));
      as_.mov(x86::ptr(frame, x86::rax, 2), x86::r9d);
    }
  }

  bool has_avx512_, has_popcount_;
  Vec s0_, s1_;  // scratch
  AsmjitBuffer buffer_{asmjit::Arch::kX64};
  x86::Assembler as_{buffer_.holder()};
  std::map<Pattern, asmjit::Label> pool_;
  std::vector<Loop> open_;
  Loop column_loop_;
  asmjit::Label stream_loop_;
};

}  // namespace

std::unique_ptr<VectorAssembler> make_x86_assembler(Isa isa) { return std::make_unique<X86Assembler>(isa); }

}  // namespace quern::codegen
