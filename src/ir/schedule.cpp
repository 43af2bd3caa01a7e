#include "ir/schedule.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "ir/rewrite.h"

namespace quern::ir {
namespace {

class Scheduler {
 public:
  explicit Scheduler(const Program& program) : graph_(program.graph), placed_(graph_.size()) {
    const std::vector<u32> uses = count_uses(program);
    for (Id id = 0; id < graph_.size(); ++id)
      if (uses[id] != 0) note(id);
    place_scope(no_id, program.outputs());
  }

  Code take() { return std::move(code_); }

 private:
  // A loop's body, or with no_id the whole program.
  struct Scope {
    std::vector<Id> results;
    std::vector<Id> needs;  // what it reads from outside
    std::set<Id> accesses;  // to memory, and the inner loops that have any
  };

  Id counter_of(Id result) const { return graph_[graph_[result].in[0]].in[0]; }

  void note(Id id) {
    const Node node = graph_[id];
    const Id own = node.op == Op::result ? counter_of(id) : graph_.loop_of(id);
    if (node.op == Op::result) scopes_[own].results.push_back(id);
    for (const Id operand : node.operands())
      for (Id loop = own; loop != graph_.loop_of(operand); loop = graph_.loop_around(loop))
        scopes_[loop].needs.push_back(operand);
    if (!node.uses_memory()) return;
    scopes_[own].accesses.insert(id);
    for (Id loop = own; loop != no_id; loop = graph_.loop_around(loop))
      scopes_[graph_.loop_around(loop)].accesses.insert(loop);
  }

  void place_scope(Id counter, std::vector<Id> outputs) {
    for (const Id access : scopes_[counter].accesses) place({access});
    place(std::move(outputs));
  }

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
      const Id loop = node.op == Op::result ? counter_of(id) : node.op == Op::loop ? id : no_id;
      const auto waiting = std::ssize(pending);
      for (const Id need : loop != no_id ? std::span<const Id>(scopes_[loop].needs) : node.operands())
        if (!placed_[need]) pending.push_back(need);
      if (std::ssize(pending) > waiting)
        std::sort(pending.begin() + waiting, pending.end(), shallow_first);
      else if (loop != no_id)
        place_loop(loop);
      else
        append(id);
    }
  }

  void place_loop(Id counter) {
    const std::vector<Id>& results = scopes_[counter].results;
    Code outside = std::exchange(code_, Code(1));
    placed_[counter] = true;
    std::vector<Id> next_values;
    for (const Id result : results) {
      append(graph_[result].in[0]);
      next_values.push_back(graph_[result].in[1]);
    }
    place_scope(counter, next_values);
    for (const Id result : results) placed_[result] = true;
    outside.push_back({counter, results, std::move(code_)});
    outside.emplace_back();
    code_ = std::move(outside);
  }

  void append(Id id) {
    placed_[id] = true;
    code_.back().nodes.push_back(id);
  }

  const Graph& graph_;
  std::vector<bool> placed_;
  std::map<Id, Scope> scopes_;
  Code code_ = Code(1);
};

void gather_nodes(const Section& section, std::vector<Id>& nodes) {
  if (section.is_loop()) nodes.push_back(section.counter);
  for (const Section& inner : section.body) gather_nodes(inner, nodes);
  nodes.insert(nodes.end(), section.nodes.begin(), section.nodes.end());
}

}  // namespace

Code schedule(const Program& program) { return Scheduler(program).take(); }

std::vector<Id> nodes_of(const Section& section) {
  std::vector<Id> nodes;
  gather_nodes(section, nodes);
  return nodes;
}

std::vector<Id> nodes_of(const Code& code) {
  std::vector<Id> nodes;
  for (const Section& section : code) gather_nodes(section, nodes);
  return nodes;
}

}  // namespace quern::ir
