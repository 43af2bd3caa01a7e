// Logic on up to three words is fused into one truth table. A device that cannot apply a table gets the table's
// shortest formula instead, so a hash can keep its specification's spelling.
#include <algorithm>

#include "base/inplace_vector.h"
#include "ir/passes.h"
#include "ir/rewrite.h"

namespace quern::ir {
namespace {

// A function of up to three words. Its truth table ignores the operands that are missing.
struct Cone {
  InplaceVector<Id, 3> leaves;
  u8 truth;
};

Cone leaf_cone(const Graph& graph, Id id) {
  if (graph.constant_value(id) == ones(graph[id].width)) return {{}, 0xff};
  return {{id}, operand_truth[0]};
}

std::optional<Cone> combine(const Node& node, const Cone& first, const Cone& second) {
  InplaceVector<Id, 3> leaves = first.leaves;
  std::array<u64, 3> moved{};  // where the second cone's operands are now
  for (size_t i = 0; i < second.leaves.size(); ++i) {
    const size_t place = size_t(std::ranges::find(leaves, second.leaves[i]) - leaves.begin());
    if (place == 3) return std::nullopt;
    if (place == leaves.size()) leaves.push_back(second.leaves[i]);
    moved[i] = operand_truth[place];
  }
  const u64 second_truth = evaluate({.op = Op::logic3, .detail = second.truth}, moved[0], moved[1], moved[2]);
  return Cone{leaves, u8(evaluate(node, first.truth, second_truth, 0))};
}

// The last step of the shortest formula for a table, whose operands are tables too. No operation means a leaf.
struct Formula {
  unsigned cost = 99;
  Op op = Op::constant;
  std::array<u8, 3> operands{};
};
using Formulas = std::array<Formula, 256>;

Formulas find_formulas(bool bit_select) {
  Formulas best;
  for (const u8 leaf : {operand_truth[0], operand_truth[1], operand_truth[2], u8(0), u8(0xff)}) best[leaf].cost = 0;
  std::vector<u8> selectors(operand_truth.begin(), operand_truth.end());
  for (size_t i = 0; i < 3; ++i) selectors.push_back(operand_truth[i] ^ operand_truth[(i + 1) % 3]);
  for (bool improved = true; improved;) {
    improved = false;
    const auto offer = [&](unsigned truth, const Formula& formula) {
      if (formula.cost >= best[u8(truth)].cost) return;
      best[u8(truth)] = formula;
      improved = true;
    };
    for (unsigned pair = 0; pair < 65536; ++pair) {
      const u8 a = u8(pair), b = u8(pair >> 8);
      const unsigned cost = best[a].cost + best[b].cost + 1;
      if (cost > 6) continue;  // no table needs more
      offer(a & b, {cost, Op::bit_and, {a, b}});
      offer(a | b, {cost, Op::bit_or, {a, b}});
      offer(a ^ b, {cost, Op::bit_xor, {a, b}});
      offer(~unsigned(a) & b, {cost, Op::and_not, {a, b}});
      if (!bit_select) continue;
      for (const u8 s : selectors) offer((s & a) | (~unsigned(s) & b), {cost + best[s].cost, Op::logic3, {s, a, b}});
    }
  }
  return best;
}

const Formulas& formulas(Logic logic) {
  if (logic == Logic::bit_select) {
    static const Formulas with_select = find_formulas(true);
    return with_select;
  }
  static const Formulas plain = find_formulas(false);
  return plain;
}

Id spell(Graph& graph, const Formulas& best, u8 truth, const std::array<Id, 3>& leaves) {
  const Formula& formula = best[truth];
  const u8 width = graph[leaves[0]].width;
  if (formula.op == Op::constant) {
    const size_t leaf = size_t(std::ranges::find(operand_truth, truth) - operand_truth.begin());
    return leaf < 3 ? leaves[leaf] : graph.constant(truth == 0 ? 0 : ones(width), width);
  }
  const bool selects = formula.op == Op::logic3;
  Node node{.op = formula.op, .width = width, .detail = selects ? bit_select_truth : u64(0)};
  for (size_t i = 0; i < (selects ? 3 : 2); ++i) node.in[i] = spell(graph, best, formula.operands[i], leaves);
  return graph.add(node);
}

// In this form, each round of SHA-2 finds one of the XORs made by the round before.
Id majority(Graph& graph, std::array<Id, 3> leaves) {
  std::ranges::sort(leaves);
  const Id older = graph.add(Op::bit_xor, {leaves[0], leaves[1]}),
           newer = graph.add(Op::bit_xor, {leaves[1], leaves[2]});
  return graph.add(Op::bit_xor, {leaves[1], graph.add(Op::bit_and, {older, newer})});
}

}  // namespace

Program lower_logic(const Program& program, Logic logic) {
  if (logic == Logic::as_written) return program;
  Rewriter rewriter(program);
  std::vector<std::optional<Cone>> cones(program.graph.size());
  return rewriter.run([&](Id old, const Node& node) {
    Graph& graph = rewriter.after();
    if (node.op != Op::bit_and && node.op != Op::bit_or && node.op != Op::bit_xor) return graph.add(node);
    // Opening an operand must neither repeat its work nor pull it into a hotter stage.
    const auto operand_cone = [&](size_t i, bool open) {
      const Id operand = program.graph[old].in[i];
      const bool same_stage = ((program.graph.axes(operand) ^ program.graph.axes(old)) & ~axis::job) == 0;
      // Neighbouring rounds share the ANDs of a majority, but it has cheaper forms without them.
      const bool is_free = rewriter.used_once(operand) || program.graph[operand].op == Op::bit_and;
      if (open && same_stage && is_free && cones[operand]) return *cones[operand];
      return leaf_cone(graph, node.in[i]);
    };
    std::optional<Cone> cone;
    for (unsigned open = 3; !cone; --open)
      cone = combine(node, operand_cone(0, (open & 2) != 0), operand_cone(1, (open & 1) != 0));
    cones[old] = cone;
    std::array<Id, 3> leaves;
    leaves.fill(cone->leaves.empty() ? node.in[0] : cone->leaves[0]);
    std::ranges::copy(cone->leaves, leaves.begin());
    if (logic == Logic::three_input) return graph.add({Op::logic3, node.width, leaves, cone->truth});
    if (logic == Logic::two_input && cone->truth == 0xe8) return majority(graph, leaves);
    return spell(graph, formulas(logic), cone->truth, leaves);
  });
}

}  // namespace quern::ir
