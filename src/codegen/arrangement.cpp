#include "codegen/arrangement.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace quern::codegen {
namespace {

// Where there is no instruction for a rotation.
u32 instructions_of(const ir::Node& node) { return node.op == ir::Op::rotl ? 3 : 1; }
u32 latency_of(const ir::Node& node) { return node.op == ir::Op::rotl ? 2 : 1; }

struct Effort {
  double instructions = 1, latency = 0;
};

Effort effort_of(const ir::Graph& graph, const ir::Code& code, bool has_rotations) {
  std::vector<double> ready(graph.size());
  Effort effort;
  for (const ir::Id id : nodes_of(code)) {
    const ir::Node node = graph[id];
    for (const ir::Id operand : node.operands()) ready[id] = std::max(ready[id], ready[operand]);
    ready[id] += has_rotations ? 1 : latency_of(node);
    effort.instructions += has_rotations ? 1 : instructions_of(node);
    effort.latency = std::max(effort.latency, ready[id]);
  }
  return effort;
}

// List scheduling. A depth-first order runs each chain of operations by itself, and a processor looks too little ahead
// to overlap the next. On a Zen 3, SHA-256 gains 10%.
std::vector<ir::Id> interleaved(const ir::Graph& graph, const std::vector<ir::Id>& nodes) {
  if (std::ranges::any_of(nodes, [&](ir::Id id) { return graph[id].uses_memory(); })) return nodes;
  // A wider window would need more registers than there are.
  constexpr std::ptrdiff_t window = 22;
  // Time is counted in instructions.
  constexpr u32 cycle = 3, never = ~0u;
  const auto latency = [&](ir::Id id) { return cycle * latency_of(graph[id]); };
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
    now += instructions_of(graph[*best]);
    std::rotate(next, best, best + 1);
  }
  return order;
}

ir::Code cut_into(const ir::Graph& graph, const std::vector<ir::Id>& nodes, double instructions_each) {
  ir::Code code(1);
  double instructions = 0;
  for (const ir::Id id : nodes) {
    if (instructions >= instructions_each * double(code.size())) code.emplace_back();
    instructions += instructions_of(graph[id]);
    code.back().nodes.push_back(id);
  }
  return code;
}

}  // namespace

Arrangement arrange(ir::Staged& staged, Isa isa, const VectorAssembler& assembler, u32 lane_words) {
  const ir::Graph& graph = staged.graph();
  const ir::Program& program = staged.program;
  ir::Code& hot = staged.parts[size_t(program.has_cells() ? ir::Stage::cell : ir::Stage::row)].code;
  const Effort effort = effort_of(graph, hot, isa != Isa::avx2 && isa != Isa::neon);
  // So that the pipes have work while one vector waits for its last result.
  const double wanted = 4 * effort.latency / effort.instructions;
  const u32 streams = std::clamp(u32(std::lround(wanted)), 1u, std::max(3u, assembler.registers() / 6));
  if (isa != Isa::avx2 || streams != 1) return {streams};

  // A cache of 4,096 decoded instructions holds about 3,000 of these. Longer code runs in parts, each many times over.
  const auto is_straight = [&](ir::Stage stage) { return staged[stage].code.size() <= 1; };
  const bool is_cut = effort.instructions > 3000 && program.has_cells() && !program.prologue &&
                      program.memory_words == 0 && is_straight(ir::Stage::row) && is_straight(ir::Stage::column) &&
                      is_straight(ir::Stage::cell);
  // Code as wide as Keccak's would only spill more.
  for (ir::Section& section : hot)
    if (!section.is_loop() && wanted > 0.35 && (is_cut || effort.instructions <= 3000))
      section.nodes = interleaved(graph, section.nodes);
  if (!is_cut) return {};
  hot = cut_into(graph, hot[0].nodes, effort.instructions / std::ceil(effort.instructions / 1200));
  return {6 * lane_words, true};
}

}  // namespace quern::codegen
