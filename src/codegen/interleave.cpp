#include "codegen/interleave.h"

#include <algorithm>
#include <unordered_map>

namespace quern::codegen {

std::vector<ir::Id> interleaved(const ir::Graph& graph, const std::vector<ir::Id>& nodes) {
  if (std::ranges::any_of(nodes, [&](ir::Id id) { return graph[id].uses_memory(); })) return nodes;
  // A wider window would need more registers than there are.
  constexpr std::ptrdiff_t window = 24;
  // Time is counted in instructions.
  constexpr u32 cycle = 4, never = ~0u;
  const auto instructions = [&](ir::Id id) { return graph[id].op == ir::Op::rotl ? 3u : 1u; };
  const auto latency = [&](ir::Id id) { return graph[id].op == ir::Op::rotl ? 2 * cycle : cycle; };
  struct Times {
    u32 to_the_end = 0, ready = 0;
  };
  std::unordered_map<ir::Id, Times> times;
  for (auto id = nodes.rbegin(); id != nodes.rend(); ++id) {
    const u32 to_the_end = times[*id].to_the_end += latency(*id);
    times[*id].ready = never;
    const ir::Node node = graph[*id];
    for (const ir::Id operand : node.operands())
      times[operand].to_the_end = std::max(times[operand].to_the_end, to_the_end);
  }

  std::vector<ir::Id> order = nodes;
  u32 now = 0;
  const auto start_of = [&](ir::Id id) {
    const ir::Node node = graph[id];
    u32 start = now;
    for (const ir::Id operand : node.operands()) start = std::max(start, times[operand].ready);
    return start;
  };
  for (auto next = order.begin(); next != order.end(); ++next) {
    const auto best = std::ranges::min_element(next, next + std::min(window, order.end() - next), {}, [&](ir::Id id) {
      return std::pair(start_of(id), ~times[id].to_the_end);
    });
    now = start_of(*best);
    times[*best].ready = now + latency(*best);
    now += instructions(*best);
    std::rotate(next, best, best + 1);
  }
  return order;
}

}  // namespace quern::codegen
