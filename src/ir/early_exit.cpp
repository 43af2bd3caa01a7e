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

// Takes what a node does not need from the end of the code.
Code take_rest(const Graph& graph, Code& code, Id wanted) {
  std::vector<bool> is_needed(graph.size());
  is_needed[wanted] = true;
  std::vector<Id>& last = code.back().nodes;
  for (size_t k = last.size(); k-- > 0;)
    for (const Node node = graph[last[k]]; const Id operand : node.operands())
      if (is_needed[last[k]]) is_needed[operand] = true;
  const auto waiting = std::stable_partition(last.begin(), last.end(), [&](Id id) -> bool { return is_needed[id]; });
  Code rest(1);
  rest[0].nodes.assign(waiting, last.end());
  last.erase(waiting, last.end());
  return rest;
}

}  // namespace

// With more than two words left out, or fewer than three kept, nearly every warp would have a cell that goes on.
std::vector<EarlyExit> early_exits(const Staged& staged) {
  const Graph& graph = staged.graph();
  std::vector<EarlyExit> parts = {{staged[Stage::cell].code, staged.program.score}};
  if (staged.program.score == no_id || !staged.program.next_state.empty()) return parts;
  while (parts.size() < 3 && counts_in(graph, parts[0].lower_bound) > 3) {
    const Node sum = graph[parts[0].lower_bound];
    const Id fewer = sum.in[graph[sum.in[0]].op == Op::popcount ? 1 : 0];
    if (staged.stage_of[fewer] != Stage::cell) break;
    parts.insert(parts.begin(), {std::move(parts[0].code), fewer});
    parts[1].code = take_rest(graph, parts[0].code, fewer);
  }
  return parts;
}

}  // namespace quern::ir
