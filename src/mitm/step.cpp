#include "mitm/step.h"

#include <algorithm>
#include <map>
#include <set>

#include "mitm/xor_form.h"

namespace quern::mitm {
namespace {

constexpr size_t max_nodes_in_a_step = 256;

// The nodes that carry the earliest byte from the state before `to`, in order. That state is first, if there is one.
std::vector<ir::Id> nodes_of_step(const MaskGraph& hash, ir::Id to) {
  std::vector<ir::Id> nodes;
  std::set<ir::Id> frontier = {to};
  do {
    const ir::Node node = hash.graph[nodes.emplace_back(*frontier.rbegin())];
    if (node.operands().empty() || nodes.size() > max_nodes_in_a_step) return {};
    frontier.erase(nodes.back());
    for (const ir::Id operand : node.operands())
      if (hash.spans[operand].first <= hash.spans[to].first) frontier.insert(operand);
  } while (frontier.size() > 1);
  if (frontier.empty()) return {};
  nodes.push_back(*frontier.begin());
  std::ranges::reverse(nodes);
  return nodes;
}

// If the last node is a multiple of the first, plus something that does not depend on it.
std::optional<u64> factor_of(const ir::Graph& graph, const std::vector<ir::Id>& nodes) {
  std::map<ir::Id, u64> factors = {{nodes[0], 1}};
  for (const ir::Id id : std::span(nodes).subspan(1)) {
    ir::Node node = graph[id];
    if (node.width != graph[nodes[0]].width || node.operands().size() != 2) return std::nullopt;
    if ((node.op == ir::Op::mul || node.op == ir::Op::bit_xor) && graph.constant_value(node.in[0]))
      std::swap(node.in[0], node.in[1]);
    const auto factor = [&](size_t i) { return factors.contains(node.in[i]) ? factors[node.in[i]] : 0; };
    const std::optional<u64> constant = graph.constant_value(node.in[1]);
    if (node.op == ir::Op::add || node.op == ir::Op::sub)
      factors[id] = evaluate(node, factor(0), factor(1), 0);
    else if (constant && (node.op == ir::Op::mul || node.op == ir::Op::shl))
      factors[id] = evaluate(node, factor(0), *constant, 0);
    else if (node.op == ir::Op::bit_xor && constant == ir::ones(node.width))
      factors[id] = (0 - factor(0)) & ir::ones(node.width);
    else
      return std::nullopt;
  }
  return factors[nodes.back()];
}

// Each pass of Newton's method doubles the right bits, and an odd number is its own inverse in three.
u64 inverse_of(u64 odd) {
  u64 inverse = odd;
  for (int pass = 0; pass < 5; ++pass) inverse *= 2 - odd * inverse;
  return inverse;
}

}  // namespace

std::vector<Step> last_steps(MaskGraph& hash) {
  std::vector<Step> steps;
  for (ir::Id to = hash.digest;; to = steps.back().from) {
    const std::vector<ir::Id> nodes = nodes_of_step(hash, to);
    if (nodes.empty()) return steps;
    // Where both would do, bits lose less: a factor can use only the lowest of those that are known.
    const std::optional<BitMatrix> matrix = matrix_of(hash, nodes);
    const std::optional<u64> factor = matrix ? std::nullopt : factor_of(hash.graph, nodes);
    if (!matrix && !factor) return steps;
    // The offset is a copy of the step that starts from 0. Its other operands stay as they are, though they may use
    // those bits of the state that only later bytes decide.
    ByteSpan reads;
    std::map<ir::Id, ir::Id> copies = {{nodes[0], hash.graph.constant(0, hash.graph[nodes[0]].width)}};
    for (const ir::Id id : std::span(nodes).subspan(1)) {
      ir::Node node = hash.graph[id];
      for (ir::Id& operand : node.in)
        if (copies.contains(operand))
          operand = copies[operand];
        else if (operand != ir::no_id)
          reads = reads | hash.spans[operand];
      copies[id] = hash.graph.add(node);
    }
    steps.push_back({nodes[0], to, hash.formula(copies[to]), reads, factor, matrix.value_or(BitMatrix{})});
  }
}

// An even factor shifts bits out at the top, and zeros in.
Undoing::Undoing(const Step& step, u64 known_after) : known_after_(step.factor ? low_run(known_after) : known_after) {
  if (!step.factor) {
    solve(step.matrix);
    return;
  }
  lost_ = low_run(~*step.factor) & known_after_;
  checks_ = std::popcount(lost_);
  if (lost_ == known_after_) return;
  known_ = known_after_ >> checks_;
  inverse_ = inverse_of(*step.factor >> checks_);
}

// Gauss-Jordan elimination, with an equation for each known bit. Those that end with several unknowns are dropped.
void Undoing::solve(const BitMatrix& matrix) {
  struct Equation {
    u64 state_bits, result_bits;
  };
  std::vector<Equation> equations;
  for (size_t bit = 0; bit < 64; ++bit) {
    if ((known_after_ >> bit & 1) == 0) continue;
    Equation& equation = equations.emplace_back(Equation{0, u64(1) << bit});
    for (size_t i = 0; i < 64; ++i) equation.state_bits |= (matrix[i] >> bit & 1) << i;
  }
  for (const Equation& pivot : equations)
    for (Equation& other : equations)
      if (&other != &pivot && (other.state_bits & pivot.state_bits & (0 - pivot.state_bits)) != 0)
        other = {other.state_bits ^ pivot.state_bits, other.result_bits ^ pivot.result_bits};
  for (const Equation& equation : equations)
    if (std::has_single_bit(equation.state_bits)) known_ |= equation.state_bits;

  BitMatrix backwards{};
  u64 taken = known_;
  for (const Equation& equation : equations) {
    if (std::popcount(equation.state_bits) > 1) continue;
    const u64 place = equation.state_bits != 0 ? equation.state_bits : ~taken & (taken + 1);
    taken |= place;
    for (size_t bit = 0; bit < 64; ++bit) backwards[bit] |= (equation.result_bits >> bit & 1) * place;
  }
  checks_ = std::popcount(taken & ~known_);
  by_byte_.resize(divide_up<size_t>(std::bit_width(known_after_ | 1), 8));
  for (size_t i = 0; i < by_byte_.size(); ++i)
    for (size_t byte = 1; byte < 256; ++byte)
      by_byte_[i][byte] = by_byte_[i][byte & (byte - 1)] ^ backwards[8 * i + size_t(std::countr_zero(byte))];
}

}  // namespace quern::mitm
