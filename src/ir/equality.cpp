// Supposes that the values equal their targets, and works out what earlier nodes must then be. MD5 can be run back
// this way until a step needs the word that the columns change; SHA-2's last rounds give away earlier ones.
#include <algorithm>
#include <utility>

#include "ir/passes.h"
#include "ir/value.h"

namespace quern::ir {
namespace {

// Further back, each undone step costs a cell as much as the step itself.
constexpr u32 longest_detour = 12;

class Deduction {
 public:
  Deduction(Graph& graph, std::span<const Id> values, std::span<const Id> targets)
      : graph_(graph), recorded_(graph.size()), supposed_(recorded_, no_id) {
    for (const Id value : values) hot_axes_ |= u8(graph.axes(value) & axis::cell);
    for (Id id = 0; id < recorded_; ++id)
      if (!is_hot(id) && !graph.in_loop(id)) supposed_[id] = id;
    for (size_t i = 0; i < values.size(); ++i) suppose(values[i], targets[i]);
    // Short detours first, so that each node gets its cheapest.
    for (u32 allowed = 0; allowed <= longest_detour; ++allowed) {
      for (bool learned = true; learned;) {
        learned = false;
        for (Id id = recorded_; id-- > 0;) learned |= undo(id, allowed);
        for (Id id = 0; id < recorded_; ++id) learned |= redo(id, allowed);
      }
    }
  }

  // Of those that compare the most bits.
  Value cheapest_test() {
    const auto [value, target] = std::ranges::min(tests_, {}, [&](const Test& test) {
      return std::pair(-std::popcount(u32(graph_.possible_bits(test.first))), cost(test));
    });
    const Value a = resize(Value(graph_, value), 32), b = resize(Value(graph_, target), 32);
    return is_hot(target) ? a - b : a + (b.like(0) - b);  // the second can join the value's last sum
  }

 private:
  using Test = std::pair<Id, Id>;

  bool is_hot(Id id) const { return hot_axes_ != 0 && (graph_.axes(id) & hot_axes_) == hot_axes_; }

  // The longest chain of hot operations that leads to a node.
  u32 detour(Id id) {
    for (Id next = Id(detours_.size()); next <= id; ++next) {
      const Node node = graph_[next];
      u32 longest = 0;
      for (const Id operand : node.operands()) longest = std::max(longest, detours_[operand]);
      detours_.push_back(is_hot(next) ? longest + 1 : 0);
    }
    return detours_[id];
  }

  void suppose(Id id, Id equal) {
    supposed_[id] = equal;
    tests_.emplace_back(id, equal);
  }

  bool undo(Id id, u32 allowed) {
    const Node node = graph_[id];
    const bool binary = node.op == Op::add || node.op == Op::bit_xor;
    if (supposed_[id] == no_id || !(binary || node.op == Op::rotl || node.op == Op::byte_swap)) return false;
    const size_t open = binary && supposed_[node.in[0]] != no_id ? 1 : 0;
    if (supposed_[node.in[open]] != no_id || (binary && supposed_[node.in[1 - open]] == no_id)) return false;
    const Value result(graph_, supposed_[id]);
    const Value operand = node.op == Op::rotl        ? rotr(result, int(node.detail))
                          : node.op == Op::byte_swap ? byte_swap(result)
                                                     : result.apply(node.op == Op::add ? Op::sub : Op::bit_xor,
                                                                    Value(graph_, supposed_[node.in[1 - open]]));
    if (detour(operand.id()) > allowed) return false;
    suppose(node.in[open], operand.id());
    return true;
  }

  bool redo(Id id, u32 allowed) {
    if (supposed_[id] != no_id || graph_.in_loop(id)) return false;
    Node node = graph_[id];
    for (size_t i = 0; i < node.operands().size(); ++i) {
      if (supposed_[node.in[i]] == no_id) return false;
      node.in[i] = supposed_[node.in[i]];
    }
    const Id again = graph_.add(node);
    if (detour(again) > allowed) return false;
    supposed_[id] = again;
    return true;
  }

  // Additions count half, since they can run beside the rest.
  size_t cost(const Test& test) const {
    std::vector<bool> seen(graph_.size());
    size_t total = 0;
    for (std::vector<Id> pending = {test.first, test.second}; !pending.empty();) {
      const Id id = pending.back();
      pending.pop_back();
      if (seen[id] || !is_hot(id)) continue;
      seen[id] = true;
      const Node node = graph_[id];
      total += node.op == Op::add || node.op == Op::sub ? 1 : 2;
      pending.insert(pending.end(), node.operands().begin(), node.operands().end());
    }
    return total;
  }

  Graph& graph_;
  Id recorded_;
  u8 hot_axes_ = 0;
  std::vector<Id> supposed_;  // what a recorded node equals, in terms of the targets and of slower nodes
  std::vector<Test> tests_;   // those that came from a target
  Words detours_;
};

}  // namespace

Program score_equality(Program program, std::span<const Id> values, std::span<const Id> targets) {
  // Simplifying shows which words are split. Until then, the state's outputs keep these nodes alive.
  program.next_state.assign(values.begin(), values.end());
  program.next_state.insert(program.next_state.end(), targets.begin(), targets.end());
  program = simplify(program);
  const std::vector<Id> outputs = std::exchange(program.next_state, {});
  const std::span both(outputs);
  program.score = Deduction(program.graph, both.first(values.size()), both.last(targets.size())).cheapest_test().id();
  return program;
}

}  // namespace quern::ir
