#include <algorithm>
#include <bit>
#include <map>

#include "ir/passes.h"
#include "ir/rewrite.h"

namespace quern::ir {
namespace {

using Rewritten = std::optional<Id>;

Id simplest(Graph& graph, Node node);

Id simplest(Graph& graph, Op op, Id a, Id b) { return simplest(graph, {op, graph[a].width, {a, b, no_id}}); }

std::optional<u64> constant_second(const Graph& graph, const Node& node) {
  return node.operands().size() == 2 ? graph.constant_value(node.in[1]) : std::nullopt;
}

// Whether a node is (a row's word) ^ (a column's word): one operation a cell, whatever led to the two parts.
bool is_split(const Graph& graph, Id id) {
  const Node node = graph[id];
  return node.op == Op::bit_xor && (graph.axes(id) & ~axis::job) == axis::cell &&
         std::ranges::none_of(node.operands(), [&](Id part) { return (graph.axes(part) & axis::cell) == axis::cell; });
}

// f(constants) == constant
Rewritten fold_constants(Graph& graph, const Node& node) {
  if (node.operands().empty() || node.op == Op::load || node.op == Op::loop || node.uses_memory()) return {};
  std::array<u64, 3> values{};
  for (size_t i = 0; i < node.operands().size(); ++i) {
    const auto value = graph.constant_value(node.in[i]);
    if (!value) return {};
    values[i] = *value;
  }
  return graph.constant(evaluate(node, values[0], values[1], values[2]), node.width);
}

// x + 0 == x ^ 0 == x << 0 == rotl(x, 0) == x, and so is a resize to x's own width
Rewritten drop_neutral(Graph& graph, const Node& node) {
  const auto second = constant_second(graph, node);
  const bool neutral = ((node.op == Op::add || node.op == Op::bit_xor) && second == 0) ||
                       (node.is_shift() && second && *second % node.width == 0) ||
                       (node.op == Op::rotl && node.detail == 0) ||
                       (node.op == Op::resize && graph[node.in[0]].width == node.width);
  return neutral ? Rewritten(node.in[0]) : std::nullopt;
}

// x * 0 == mul_high(x, 0) == (x < 0) == x ^ x == x - x == 0, and so is an AND of disjoint bits, or a shift that
// loses all the bits there are
Rewritten find_zero(Graph& graph, const Node& node) {
  const bool zero =
      ((node.op == Op::mul || node.op == Op::mul_high || node.op == Op::less) && constant_second(graph, node) == 0) ||
      ((node.op == Op::bit_xor || node.op == Op::sub) && node.in[0] == node.in[1]) ||
      (node.op == Op::bit_and && (graph.possible_bits(node.in[0]) & graph.possible_bits(node.in[1])) == 0) ||
      ((node.op == Op::shl || node.op == Op::shr) && graph.possible_bits(graph.add(node)) == 0);
  return zero ? Rewritten(graph.constant(0, node.width)) : std::nullopt;
}

// x & m == x, if m covers every bit that x can have
Rewritten drop_mask(Graph& graph, const Node& node) {
  const auto mask = constant_second(graph, node);
  if (node.op != Op::bit_and || !mask || (graph.possible_bits(node.in[0]) & ~*mask) != 0) return {};
  return node.in[0];
}

// x - c == x + -c
Rewritten subtract_by_adding(Graph& graph, const Node& node) {
  const auto second = constant_second(graph, node);
  if (node.op != Op::sub || !second) return {};
  return simplest(graph, Op::add, node.in[0], graph.constant(0 - *second, node.width));
}

// x * 2^n == x << n
Rewritten multiply_by_shifting(Graph& graph, const Node& node) {
  const auto factor = constant_second(graph, node);
  if (node.op != Op::mul || !factor || !std::has_single_bit(*factor)) return {};
  return simplest(graph, Op::shl, node.in[0], graph.constant(u64(std::countr_zero(*factor)), node.width));
}

// rotl(rotl(x, a), b) == rotl(x, (a + b) mod width)
Rewritten merge_rotations(Graph& graph, const Node& node) {
  if (node.op != Op::rotl || graph[node.in[0]].op != Op::rotl) return {};
  Node inner = graph[node.in[0]];
  inner.detail = (inner.detail + node.detail) % node.width;
  return simplest(graph, inner);
}

// byte_swap(byte_swap(x)) == x
Rewritten cancel_swaps(Graph& graph, const Node& node) {
  if (node.op != Op::byte_swap || graph[node.in[0]].op != Op::byte_swap) return {};
  return graph[node.in[0]].in[0];
}

// select(constant, x, y) is x or y
Rewritten decide_selection(Graph& graph, const Node& node) {
  const auto condition = node.op == Op::select ? graph.constant_value(node.in[0]) : std::nullopt;
  return condition ? Rewritten(node.in[*condition != 0 ? 1 : 2]) : std::nullopt;
}

// x | y == x ^ y, if they have no bit in common
Rewritten join_by_xor(Graph& graph, const Node& node) {
  if (node.op != Op::bit_or || (graph.possible_bits(node.in[0]) & graph.possible_bits(node.in[1])) != 0) return {};
  return simplest(graph, Op::bit_xor, node.in[0], node.in[1]);
}

// f(x ^ y) == f(x), for a shift or mask that leaves nothing of y
Rewritten drop_lost_operand(Graph& graph, const Node& node) {
  const auto second = constant_second(graph, node);
  if (!second || (node.op != Op::shl && node.op != Op::shr && node.op != Op::bit_and)) return {};
  const Node inner = graph[node.in[0]];
  for (size_t lost = 0; inner.op == Op::bit_xor && lost < 2; ++lost)
    if (evaluate(node, graph.possible_bits(inner.in[lost]), *second, 0) == 0)
      return simplest(graph, node.op, inner.in[1 - lost], node.in[1]);
  return {};
}

// f(r ^ c) == f(r) ^ f(c), for rotations, swaps, and shifts and masks that are the same for a whole launch. This
// keeps a message, and a linear schedule, split from end to end.
Rewritten distribute_over_xor(Graph& graph, const Node& node) {
  const size_t split = node.op == Op::bit_and && is_split(graph, node.in[1]) ? 1 : 0;
  const bool linear =
      node.op == Op::rotl || node.op == Op::byte_swap ||
      ((node.is_shift() || node.op == Op::bit_and) && (graph.axes(node.in[1 - split]) & ~axis::job) == 0);
  if (!linear || !is_split(graph, node.in[split])) return {};
  const Node parts = graph[node.in[split]];
  Node first = node, second = node;
  first.in[split] = parts.in[0];
  second.in[split] = parts.in[1];
  const Id left = simplest(graph, first);
  return simplest(graph, Op::bit_xor, left, simplest(graph, second));
}

constexpr std::array rules = {fold_constants,     drop_neutral,         find_zero,         drop_mask,
                              subtract_by_adding, multiply_by_shifting, merge_rotations,   cancel_swaps,
                              decide_selection,   join_by_xor,          drop_lost_operand, distribute_over_xor};

bool commutes(Op op) {
  return op == Op::add || op == Op::mul || op == Op::mul_high || op == Op::bit_and || op == Op::bit_or ||
         op == Op::bit_xor || op == Op::equal;
}

Id simplest(Graph& graph, Node node) {
  // One order for commuting operands, constants last, so that equal expressions meet.
  const auto rank = [&](Id id) { return std::pair(graph[id].op == Op::constant, id); };
  if (commutes(node.op) && rank(node.in[0]) > rank(node.in[1])) std::swap(node.in[0], node.in[1]);
  for (const auto rule : rules)
    if (const Rewritten simpler = rule(graph, node)) return *simpler;
  return graph.add(node);
}

// Opens split words, so that their parts can meet others of their stage, and cancels pairs.
std::vector<Id> xor_terms(const Graph& graph, const std::vector<Id>& terms) {
  std::map<Id, bool> odd;
  for (const Id term : terms) {
    const Node node = graph[term];
    for (const Id part : is_split(graph, term) ? node.operands() : std::span(&term, 1)) odd[part] = !odd[part];
  }
  std::vector<Id> left;
  for (const auto& [term, stays] : odd)
    if (stays) left.push_back(term);
  return left;
}

// Joins terms stage by stage. The deepest come last, which keeps the critical path short.
Id regroup(Graph& graph, const Node& root, std::vector<Id> terms) {
  const auto join = [&](Id a, Id b) { return a == no_id ? b : b == no_id ? a : simplest(graph, root.op, a, b); };
  std::ranges::sort(terms, {}, [&](Id id) { return std::tuple(graph.axes(id) != 0, graph.depth(id), id); });
  Id job = no_id, row = no_id, column = no_id;
  std::vector<Id> hot;
  for (const Id term : terms) {
    switch (graph.axes(term) & ~axis::job) {
      case 0: job = join(job, term); break;
      case axis::row: row = join(row, term); break;
      case axis::column: column = join(column, term); break;
      default: hot.push_back(term);
    }
  }
  // Columns share their work among all threads, so the job's part goes there if it can.
  Id total = column != no_id ? join(join(job, column), row) : join(job, row);
  std::stable_partition(hot.begin(), hot.end(), [&](Id id) { return !graph.in_loop(id); });
  for (const Id term : hot) total = join(total, term);
  return total != no_id ? total : graph.constant(0, root.width);
}

}  // namespace

Program simplify(const Program& program) {
  Rewriter rewriter(program);
  return rewriter.run([&](Id old, const Node& node) {
    Graph& graph = rewriter.after();
    if (node.op != Op::add && node.op != Op::bit_xor) return simplest(graph, node);
    if (rewriter.is_inner(old)) return no_id;  // the end of its chain takes its terms
    std::vector<Id> terms = rewriter.terms(old, [](Id) { return true; });
    for (Id& term : terms) term = rewriter.replacement(term);
    return regroup(graph, node, node.op == Op::bit_xor ? xor_terms(graph, terms) : terms);
  });
}

}  // namespace quern::ir
