#include "lang/bounds.h"

#include <algorithm>

namespace quern::lang {
namespace {

using ir::Op;
using Integer = Bounds::Integer;
using Range = Bounds::Range;

// Moved into the numbers of a width and a sign, or else all of those.
Range within(Range range, unsigned width, bool is_signed) {
  const Integer modulus = Integer(1) << width, lowest = is_signed ? -modulus / 2 : 0;
  const Integer shift = (range.least - lowest) >> width << width;
  return range.most - shift < lowest + modulus ? Range{range.least - shift, range.most - shift}
                                               : Range{lowest, lowest + modulus - 1};
}

bool has_bounds_from_operands(Op op) {
  return op == Op::add || op == Op::sub || op == Op::select || op == Op::resize || op == Op::shl || op == Op::shr ||
         op == Op::sar || op == Op::bit_and;
}

}  // namespace

Range Bounds::derive(const ir::Graph& graph, ir::Id id) const {
  const ir::Node node = graph[id];
  if (node.op == Op::constant) return within({node.detail, node.detail}, node.width, true);
  const Range by_bits{0, graph.possible_bits(id)};
  if (!has_bounds_from_operands(node.op)) return by_bits;
  const auto operand = [&](size_t k) { return known_.at(node.in[k]).range; };
  const auto first_as = [&](bool is_signed) { return within(operand(0), graph[node.in[0]].width, is_signed); };
  const std::optional<u64> amount = node.is_shift() ? graph.constant_value(node.in[1]) : std::nullopt;
  const unsigned shift = unsigned(amount.value_or(0)) % node.width;
  Range range = by_bits;
  if (node.op == Op::add) range = {operand(0).least + operand(1).least, operand(0).most + operand(1).most};
  if (node.op == Op::sub) range = {operand(0).least - operand(1).most, operand(0).most - operand(1).least};
  if (node.op == Op::select)
    range = {std::min(operand(1).least, operand(2).least), std::max(operand(1).most, operand(2).most)};
  if (node.op == Op::resize) range = node.width > graph[node.in[0]].width ? first_as(false) : operand(0);
  if (node.op == Op::shl && amount && shift <= 56) range = {operand(0).least << shift, operand(0).most << shift};
  if (node.op != Op::shl && amount)
    range = {first_as(node.op == Op::sar).least >> shift, first_as(node.op == Op::sar).most >> shift};
  if (range.most - range.least >= by_bits.most) return by_bits;
  const Integer whole_turns = (range.least + (Integer(1) << (node.width - 1))) >> node.width << node.width;
  return {range.least - whole_turns, range.most - whole_turns};
}

// Without recursion, since a hash's chain of operations is long.
const Bounds::Facts& Bounds::facts_of(ir::Value value) {
  const ir::Graph& graph = value.graph();
  for (std::vector<ir::Id> wanted = {value.id()}; !wanted.empty();) {
    const ir::Id id = wanted.back();
    const ir::Node node = graph[id];
    const auto operands = has_bounds_from_operands(node.op) ? node.operands() : std::span<const ir::Id>();
    const size_t before = wanted.size();
    for (const ir::Id operand : operands)
      if (!known_.contains(operand)) wanted.push_back(operand);
    if (wanted.size() != before) continue;
    wanted.pop_back();
    Facts facts{derive(graph, id), {}};
    if (const u64 object = (node.detail + (1u << 31)) >> 32; node.op == Op::constant && object - 1 < max_memory)
      facts.objects = {object};
    for (const ir::Id operand : operands)
      for (const size_t object : known_.at(operand).objects)
        if (node.width == 64 && !node.is_shift() && std::ranges::count(facts.objects, object) == 0)
          facts.objects.push_back(object);
    known_.emplace(id, std::move(facts));
  }
  return known_.at(value.id());
}

Range Bounds::of(ir::Value value, bool is_signed) { return within(facts_of(value).range, value.width(), is_signed); }

void Bounds::narrow(ir::Value value, u64 most) {
  const Range before = of(value);
  known_.at(value.id()).range = {before.least, std::min<Integer>(before.most, most)};
}

std::optional<u64> Bounds::decide(Expression::Kind kind, ir::Value a, ir::Value b, bool is_signed) {
  if (a.known() && b.known()) return std::nullopt;
  for (const bool sign : {is_signed, !is_signed}) {
    const Range first = of(a, sign), second = of(b, sign);
    if (kind == Expression::Kind::less)
      return first.most < second.least    ? std::optional(1)
             : first.least >= second.most ? std::optional(0)
                                          : std::nullopt;
    if (first.most < second.least || second.most < first.least) return 0;
  }
  return std::nullopt;
}

const std::vector<size_t>& Bounds::objects_of(ir::Value address) { return facts_of(address).objects; }

std::optional<ir::Value> divided_exactly(ir::Value value, unsigned shift, int depth) {
  ir::Graph& graph = value.graph();
  const ir::Node node = graph[value.id()];
  if (shift == 0) return value;
  if (node.op == Op::shl && graph.constant_value(node.in[1]) == shift &&
      graph.possible_bits(node.in[0]) >> (node.width - shift) == 0)
    return ir::Value(graph, node.in[0]);
  if (graph.possible_bits(value.id()) % (1u << shift) == 0) return value >> shift;
  if ((node.op != Op::add && node.op != Op::sub && node.op != Op::select) || depth == 0) return std::nullopt;
  for (const ir::Id operand : node.operands().last(2))
    if (!divided_exactly({graph, operand}, shift, depth - 1)) return std::nullopt;
  return value >> shift;
}

}  // namespace quern::lang
