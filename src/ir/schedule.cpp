#include "ir/schedule.h"

#include <algorithm>
#include <map>

#include "ir/rewrite.h"

namespace quern::ir {
namespace {

class Scheduler {
 public:
  explicit Scheduler(const Program& program) : graph_(program.graph), placed_(graph_.size()) {
    const std::vector<u32> uses = count_uses(program);
    std::vector<Id> loop_of(graph_.size(), no_id);
    for (Id id = 0; id < graph_.size(); ++id) {
      const Node node = graph_[id];
      if (uses[id] == 0 || (!graph_.in_loop(id) && node.op != Op::result)) continue;
      loop_of[id] = id;
      for (const Id operand : node.operands())
        if (graph_.in_loop(operand)) loop_of[id] = loop_of[operand];
      Loop& loop = loops_[loop_of[id]];
      if (node.op == Op::result) loop.results.push_back(id);
      for (const Id operand : node.operands())
        if (!graph_.in_loop(operand)) loop.needs.push_back(operand);
    }
    place(program.outputs());
  }

  Code take() { return std::move(code_); }

 private:
  struct Loop {
    std::vector<Id> results;
    std::vector<Id> needs;  // what it reads from outside
  };

  Id counter_of(Id result) const { return graph_[graph_[result].in[0]].in[0]; }

  // Depth first, deepest operand first, without recursion: a long message makes a very deep graph.
  void place(std::vector<Id> pending) {
    const auto shallow_first = [&](Id a, Id b) {
      return std::pair(graph_.depth(a), a) < std::pair(graph_.depth(b), b);
    };
    std::ranges::sort(pending, shallow_first);
    while (!pending.empty()) {
      const Id id = pending.back();
      if (placed_[id]) {
        pending.pop_back();
        continue;
      }
      const Node node = graph_[id];
      const auto waiting = std::ssize(pending);
      for (const Id need : node.op == Op::result ? std::span<const Id>(loops_[counter_of(id)].needs) : node.operands())
        if (!placed_[need]) pending.push_back(need);
      if (std::ssize(pending) > waiting)
        std::sort(pending.begin() + waiting, pending.end(), shallow_first);
      else if (node.op == Op::result)
        place_loop(counter_of(id));
      else
        append(id);
    }
  }

  void place_loop(Id counter) {
    const Loop& loop = loops_[counter];
    code_.push_back({counter, {}});
    placed_[counter] = true;
    std::vector<Id> next_values;
    for (const Id result : loop.results) {
      append(graph_[result].in[0]);
      next_values.push_back(graph_[result].in[1]);
    }
    place(next_values);
    for (const Id result : loop.results) append(result);
    code_.emplace_back();
  }

  void append(Id id) {
    placed_[id] = true;
    code_.back().nodes.push_back(id);
  }

  const Graph& graph_;
  std::vector<bool> placed_;
  std::map<Id, Loop> loops_;
  Code code_{Section{}};
};

}  // namespace

Code schedule(const Program& program) { return Scheduler(program).take(); }

size_t count_nodes(const Code& code) {
  size_t count = 0;
  for (const Section& section : code) count += section.nodes.size();
  return count;
}

}  // namespace quern::ir
