#include "ir/graph.h"

#include <algorithm>
#include <bit>

#include "base/error.h"

namespace quern::ir {

Id& Graph::slot_for(const Node& node) {
  constexpr u64 golden = 0x9e3779b97f4a7c15;
  u64 hash = node.detail + (u64(node.op) << 56) + (u64(node.width) << 48);
  for (const Id id : node.in) hash = std::rotl(hash * golden, 29) + id;
  for (size_t at = hash * golden >> 32;; ++at)
    if (Id& slot = slots_[at & (slots_.size() - 1)]; slot == no_id || entries_[slot].node == node) return slot;
}

Id Graph::add(const Node& node) {
  if (2 * entries_.size() >= slots_.size()) {
    slots_.assign(std::max<size_t>(256, 4 * slots_.size()), no_id);
    for (Id id = 0; id < size(); ++id) slot_for(entries_[id].node) = id;
  }
  Id& slot = slot_for(node);
  if (slot != no_id) return slot;
  u32 deepest = 0;
  for (const Id operand : node.operands()) deepest = std::max(deepest, depth(operand) + 1);
  const Id loop = derive_loop(node);
  const auto axes = u8((derive_axes(node) & ~axis::loop) | (loop != no_id ? axis::loop : 0));
  entries_.push_back({node, axes, loop, deepest, derive_possible_bits(node) & ones(node.width)});
  return slot = size() - 1;
}

Id Graph::add(Op op, std::initializer_list<Id> operands, u64 detail) {
  Node node{.op = op, .detail = detail};
  std::ranges::copy(operands, node.in.begin());
  if (!node.operands().empty()) node.width = (*this)[node.operands().back()].width;
  return add(node);
}

Id Graph::add_in_place(Op op, std::initializer_list<Id> operands) {
  Node node{.op = op, .detail = size()};
  *std::ranges::copy(operands, node.in.begin()).out = open_loop;
  return add(node);
}

std::optional<u64> Graph::constant_value(Id id) const {
  const Node& node = entries_[id].node;
  return node.op == Op::constant ? std::optional(node.detail) : std::nullopt;
}

// An inner loop is recorded after those around it.
Id Graph::derive_loop(const Node& node) const {
  if (node.op == Op::loop) return size();
  if (node.op == Op::result) return loop_around(loop_of(node.in[0]));
  Id innermost = no_id;
  for (const Id operand : node.operands())
    if (in_loop(operand) && (innermost == no_id || loop_of(operand) > innermost)) innermost = loop_of(operand);
  return innermost;
}

u8 Graph::derive_axes(const Node& node) const {
  u8 inherited = 0;
  for (const Id operand : node.operands()) inherited |= axes(operand);
  switch (node.op) {
    case Op::input: return axis::job;
    case Op::load: return inherited | axis::job | (node.detail == scratch_table ? axis::cell : u8(0));
    case Op::row:
    case Op::state: return axis::row;
    case Op::column: return axis::column;
    case Op::fetch:
    case Op::store: return inherited | axis::row;
    case Op::result: return inherited | axis::job;
    default: return inherited;
  }
}

u64 Graph::derive_possible_bits(const Node& node) const {
  const auto bits = [&](size_t operand) { return possible_bits(node.in[operand]); };
  switch (node.op) {
    case Op::constant: return node.detail;
    case Op::bit_and: return bits(0) & bits(1);
    case Op::bit_or:
    case Op::bit_xor: return bits(0) | bits(1);
    case Op::select: return bits(1) | bits(2);
    case Op::equal:
    case Op::less: return 1;
    case Op::popcount: return 127;
    case Op::resize:
    case Op::byte_swap:
    case Op::rotl: return evaluate(node, bits(0), 0, 0);
    case Op::shl:
    case Op::shr:
      if (const auto amount = constant_value(node.in[1])) return evaluate(node, bits(0), *amount, 0);
      [[fallthrough]];
    default: return ~u64(0);
  }
}

std::vector<Id> Program::outputs() const {
  std::vector<Id> all = next_state;
  if (score != no_id) all.push_back(score);
  return all;
}

namespace {

u64 apply_truth_table(u64 truth, u64 a, u64 b, u64 c) {
  u64 value = 0;
  for (unsigned line = 0; line < 8; ++line)
    if ((truth >> line & 1) != 0)
      value |= ((line & 4) != 0 ? a : ~a) & ((line & 2) != 0 ? b : ~b) & ((line & 1) != 0 ? c : ~c);
  return value;
}

u64 evaluate_unmasked(const Node& node, u64 a, u64 b, u64 c) {
  const unsigned width = node.width;
  const u64 amount = b & (width - 1);
  switch (node.op) {
    case Op::constant: return node.detail;
    case Op::add:
    case Op::add_by_multiply: return a + b;
    case Op::sub: return a - b;
    case Op::mul: return a * b;
    case Op::mul_high: return u64(__uint128_t(a) * b >> width);
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::shl: return a << amount;
    case Op::shr: return a >> amount;
    case Op::sar: return u64(std::int64_t(a << (64 - width)) >> (64 - width + amount));
    case Op::rotl: return node.detail == 0 ? a : a << node.detail | a >> (width - node.detail);
    case Op::popcount: return u64(std::popcount(a));
    case Op::byte_swap: return __builtin_bswap32(u32(a));
    case Op::equal: return u64(a == b);
    case Op::less: return u64(a < b);
    case Op::select: return a != 0 ? b : c;
    case Op::resize: return a;
    case Op::and_not: return ~a & b;
    case Op::logic3: return apply_truth_table(node.detail, a, b, c);
    default: throw std::logic_error("this operation needs more than its operands");
  }
}

}  // namespace

u64 evaluate(const Node& node, u64 a, u64 b, u64 c) { return evaluate_unmasked(node, a, b, c) & ones(node.width); }

}  // namespace quern::ir
