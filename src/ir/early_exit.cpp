#include "ir/early_exit.h"

#include <algorithm>

namespace quern::ir {
namespace {

bool is_sum(const Node& node) { return node.op == Op::add || node.op == Op::add_by_multiply; }

// How many counts of bits a node is the sum of, or 0 if it is anything else. Such a sum is far from overflowing.
u32 counts_in(const Graph& graph, Id id) {
  const Node node = graph[id];
  if (!is_sum(node)) return u32(node.op == Op::popcount);
  const u32 first = counts_in(graph, node.in[0]), second = first != 0 ? counts_in(graph, node.in[1]) : 0;
  return second != 0 ? first + second : 0;
}

}  // namespace

EarlyExit find_early_exit(const Staged& staged) {
  const Graph& graph = staged.graph();
  const Id score = staged.program.score;
  EarlyExit exit{staged[Stage::cell].code, Code(1), score};
  if (score == no_id || !staged.program.next_state.empty()) return exit;
  // Without two words, or with only three, a few in a thousand get past the bound of a search that has run for seconds.
  for (int dropped = 0; dropped < 2 && counts_in(graph, exit.lower_bound) > 3; ++dropped) {
    const Node sum = graph[exit.lower_bound];
    const Id rest = sum.in[graph[sum.in[0]].op == Op::popcount ? 1 : 0];
    if (staged.stage_of[rest] == Stage::cell) exit.lower_bound = rest;
  }
  if (exit.lower_bound == score) return exit;

  std::vector<bool> is_needed(graph.size());
  is_needed[exit.lower_bound] = true;
  std::vector<Id>& last = exit.before.back().nodes;
  for (size_t k = last.size(); k-- > 0;)
    for (const Node node = graph[last[k]]; const Id operand : node.operands())
      if (is_needed[last[k]]) is_needed[operand] = true;
  const auto waiting = std::stable_partition(last.begin(), last.end(), [&](Id id) -> bool { return is_needed[id]; });
  exit.after[0].nodes.assign(waiting, last.end());
  last.erase(waiting, last.end());
  return exit;
}

}  // namespace quern::ir
