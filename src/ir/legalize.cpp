// Narrow words become 32-bit words whose upper bits are clear. For vector units, a 64-bit word becomes two halves
// where that is faster, and for the operations that their 64-bit lanes lack.
#include "base/error.h"
#include "ir/passes.h"
#include "ir/rewrite.h"
#include "ir/value.h"

namespace quern::ir {
namespace {

Id widen(Graph& graph, Node node) {
  const unsigned width = node.width;
  const u64 mask = ones(width);
  const Value a(graph, node.in[0]), b(graph, node.in[1]);
  node.width = 32;
  switch (node.op) {
    case Op::add:
    case Op::sub:
    case Op::mul:
    case Op::resize: return (Value(graph, graph.add(node)) & mask).id();
    case Op::mul_high: return (a * b >> width).id();
    case Op::shl: return (a << (b & (width - 1)) & mask).id();
    case Op::shr: return (a >> (b & (width - 1))).id();
    case Op::sar: return (shift_signed(a << (32 - width), (b & (width - 1)) + (32 - width)) & mask).id();
    case Op::rotl: return ((a << node.detail | a >> (width - node.detail)) & mask).id();
    default: return graph.add(node);
  }
}

struct Halves {
  Value low, high;
};

Halves extend(Value low) { return {low, low.like(0)}; }

Halves operator+(Halves a, Halves b) {
  const Value low = a.low + b.low;
  return {low, a.high + b.high + less(low, a.low)};
}

Halves product(Value a, Value b) { return {a * b, mul_high(a, b)}; }

Halves high_product(Halves a, Halves b) {
  const Halves first = product(a.high, b.low) + extend(mul_high(a.low, b.low));
  const Halves second = product(a.low, b.high) + extend(first.low);
  return product(a.high, b.high) + extend(first.high) + extend(second.high);
}

Halves choose(Value condition, Halves a, Halves b) {
  return {select(condition, a.low, b.low), select(condition, a.high, b.high)};
}

// Bits cross to the other half in two steps, since one shift by 32 would be a shift by 0.
Halves shift(Op op, Halves a, Value amount) {
  const Value zero = amount.like(0), far = amount & 32;
  const auto crossing = [&](Value half, Op direction) {
    if (const auto known = amount.known())
      return *known % 32 == 0 ? zero : half.apply(direction, half.like(32 - *known % 32));
    return half.apply(direction, half.like(1)).apply(direction, ~amount);
  };
  if (op == Op::shl) {
    const Value low = a.low << amount;
    return choose(far, {zero, low}, {low, a.high << amount | crossing(a.low, Op::shr)});
  }
  const Value high = a.high.apply(op, amount), fill = op == Op::sar ? shift_signed(a.high, 31) : zero;
  return choose(far, {high, fill}, {a.low >> amount | crossing(a.high, Op::shl), high});
}

Halves rotate(Halves a, u64 amount) {
  if (amount >= 32) std::swap(a.low, a.high);
  amount %= 32;
  if (amount == 0) return a;
  return {a.low << amount | a.high >> (32 - amount), a.high << amount | a.low >> (32 - amount)};
}

Halves split(Graph& graph, const Node& node, Halves a, Halves b, Halves c) {
  const auto carry = [&](Value first, u64 half) {
    return Value(graph, graph.add(Op::carried, {a.low.id(), first.id()}, node.detail | half << 32));
  };
  switch (node.op) {
    case Op::constant: return {constant(graph, node.detail), constant(graph, node.detail >> 32)};
    case Op::add: return a + b;
    case Op::sub: return {a.low - b.low, a.high - b.high - less(a.low, b.low)};
    case Op::mul: return {a.low * b.low, mul_high(a.low, b.low) + a.low * b.high + a.high * b.low};
    case Op::mul_high: return high_product(a, b);
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:
    case Op::result: return {a.low.apply(node.op, b.low), a.high.apply(node.op, b.high)};
    case Op::shl:
    case Op::shr:
    case Op::sar: return shift(node.op, a, b.low);
    case Op::rotl: return rotate(a, node.detail);
    case Op::popcount: return extend(popcount(a.low) + popcount(a.high));
    case Op::equal: return extend(equal(a.low, b.low) & equal(a.high, b.high));
    case Op::less: return extend(select(equal(a.high, b.high), less(a.low, b.low), less(a.high, b.high)));
    case Op::select: return choose(a.low | a.high, b, c);
    case Op::resize: return a;
    case Op::carried: return {carry(b.low, 0), carry(b.high, 1)};
    default: throw std::logic_error("this operation has no 64-bit form");
  }
}

bool suits_wide_lanes(const Graph& graph, const Node& node) {
  switch (node.op) {
    case Op::shl:
    case Op::shr: return graph.constant_value(node.in[1]).has_value();
    case Op::mul:
    case Op::mul_high:
    case Op::sar:
    case Op::popcount:
    case Op::equal:
    case Op::less:
    case Op::select: return false;
    default: return true;
  }
}

Id by_way_of_halves(Graph& graph, const Node& node) {
  std::array<Halves, 3> operands;
  for (size_t i = 0; i < node.operands().size(); ++i) {
    const Value word(graph, node.in[i]);
    operands[i] = {resize(word, 32), resize(word >> 32, 32)};
  }
  const Halves halves = split(graph, node, operands[0], operands[1], operands[2]);
  return (resize(halves.high, 64) << 32 | resize(halves.low, 64)).id();
}

}  // namespace

// Rough counts of the instructions that the same rows take either way.
bool repays_wide_lanes(const Program& program) {
  const Graph& graph = program.graph;
  const std::vector<u32> uses = count_uses(program);
  size_t as_lanes = 0, as_halves = 0;
  for (Id id = 0; id < graph.size(); ++id) {
    if (uses[id] == 0 || (!graph.in_loop(id) && (graph.axes(id) & axis::cell) != axis::cell)) continue;
    const bool is_wide = graph[id].width == 64, is_plain = !is_wide || suits_wide_lanes(graph, graph[id]);
    as_lanes += is_plain ? 2 : 32;
    as_halves += !is_wide ? 1 : is_plain ? 3 : 10;
  }
  return as_lanes < as_halves;
}

Program legalize(const Program& program, Wide wide) {
  Rewriter rewriter(program);
  std::vector<Id> high_half(program.graph.size(), no_id);
  return rewriter.run([&](Id old, const Node& node) {
    Graph& graph = rewriter.after();
    if (node.width < 32) return widen(graph, node);
    if (node.op == Op::byte_swap && wide != Wide::everything) {
      const Value word(graph, node.in[0]);
      return ((rotl(word, 8) & 0x00ff00ff) ^ (rotr(word, 8) & 0xff00ff00)).id();
    }
    if (node.width == 32 || wide == Wide::everything) return graph.add(node);
    if (wide == Wide::lanes) return suits_wide_lanes(graph, node) ? graph.add(node) : by_way_of_halves(graph, node);
    std::array<Halves, 3> operands;
    for (size_t i = 0; i < node.operands().size(); ++i) {
      const Id high = high_half[program.graph[old].in[i]];
      operands[i] = {Value(graph, node.in[i]), high != no_id ? Value(graph, high) : constant(graph, 0)};
    }
    const Halves halves = split(graph, node, operands[0], operands[1], operands[2]);
    high_half[old] = halves.high.id();
    return halves.low.id();
  });
}

}  // namespace quern::ir
