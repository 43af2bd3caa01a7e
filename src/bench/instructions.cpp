#include "bench/instructions.h"

#include <algorithm>
#include <set>

namespace quern::bench {
namespace {

bool is_bitwise(ir::Op op) { return op == ir::Op::bit_and || op == ir::Op::bit_or || op == ir::Op::bit_xor; }

class InstructionCounter {
 public:
  explicit InstructionCounter(const ir::Staged& staged) : graph_(staged.graph()), nodes_(graph_.size()) {
    const bool has_cells = staged.program.has_cells();
    for (const ir::Section& section : staged[has_cells ? ir::Stage::cell : ir::Stage::row].code) {
      if (!has_cells && section.is_loop()) loop_ = &section;
      for (const ir::Id id : nodes_of(section)) {
        nodes_[id].is_hot =
            has_cells ? !section.is_loop() && (graph_.axes(id) & ir::axis::cell) == ir::axis::cell : section.is_loop();
        for (const ir::Node node = graph_[id]; const ir::Id operand : node.operands()) {
          ++nodes_[operand].uses;
          nodes_[operand].leaves_logic |= !is_bitwise(node.op);
        }
      }
    }
    for (const ir::Id id : staged.program.outputs()) nodes_[id].leaves_logic = true;
  }

  // Of the branches inside a loop that all rows share, each pass takes at least one.
  Instructions count() const {
    const Instructions own = count_in(loop_ != nullptr ? loop_->counter : ir::no_id);
    std::vector<Instructions> branches;
    for (const ir::Section& inner : loop_ != nullptr ? loop_->body : ir::Code())
      if (inner.is_loop() && !graph_.differs_by_row(inner.counter)) branches.push_back(count_in(inner.counter));
    if (branches.empty()) return own;
    return {own.logic + std::ranges::min(branches, {}, &Instructions::logic).logic,
            own.all + std::ranges::min(branches, {}, &Instructions::all).all};
  }

 private:
  Instructions count_in(ir::Id loop) const {
    Instructions total;
    for (ir::Id id = 0; id < graph_.size(); ++id) {
      if (!nodes_[id].is_hot || graph_.loop_of(id) != loop) continue;
      const u32 logic = on_logic_pipe(id);
      total.logic += logic;
      total.all += logic + u32(takes_another_pipe(graph_[id].op));
    }
    return total;
  }

  struct Facts {
    bool is_hot = false;
    bool leaves_logic = false;  // something other than a bitwise operation needs its value
    u32 uses = 0;
  };

  static bool takes_another_pipe(ir::Op op) {
    return op == ir::Op::add_by_multiply || op == ir::Op::mul || op == ir::Op::mul_high || op == ir::Op::popcount;
  }

  // Pieces of words can be put together by multiplications and byte permutations, many at once.
  bool is_whole_word(ir::Id id) const { return graph_.possible_bits(id) == ir::ones(graph_[id].width); }
  bool is_hot_logic(ir::Id id) const { return nodes_[id].is_hot && is_bitwise(graph_[id].op); }
  bool is_absorbed(ir::Id id) const { return is_hot_logic(id) && nodes_[id].uses == 1 && !nodes_[id].leaves_logic; }

  u32 on_logic_pipe(ir::Id id) const {
    const ir::Node node = graph_[id];
    const u32 halves = node.width / 32;
    switch (node.op) {
      case ir::Op::rotl: return node.detail % 32 != 0 ? halves : 0;
      case ir::Op::shr:
        return is_whole_word(node.in[0]) && graph_.constant_value(node.in[1]).value_or(32) < 32 ? halves : 0;
      case ir::Op::add:
        return node.width == 64 && is_whole_word(node.in[0]) && is_whole_word(node.in[1]) ? 1 : 0;  // its carry
      default: return is_bitwise(node.op) && !is_absorbed(id) ? halves * lookup_tables(id) : 0;
    }
  }

  // LOP3 computes any function of three words. A shared result need not exist, if its users have operands to spare.
  u32 lookup_tables(ir::Id id) const {
    std::set<ir::Id> inputs, further;
    gather_inputs(id, false, inputs);
    gather_inputs(id, true, further);
    const auto minimum = u32(std::max<size_t>(1, std::min(inputs.size(), further.size())));
    return nodes_[id].leaves_logic ? minimum / 2 : (minimum - 1) / 2;
  }

  // With `opens_shared`, as neighbouring rounds of SHA-2 share the ANDs of a majority, one level more.
  void gather_inputs(ir::Id id, bool opens_shared, std::set<ir::Id>& inputs) const {
    const ir::Node node = graph_[id];
    for (const ir::Id operand : node.operands()) {
      if (is_absorbed(operand))
        gather_inputs(operand, opens_shared, inputs);
      else if (opens_shared && is_hot_logic(operand) && !nodes_[operand].leaves_logic)
        gather_inputs(operand, false, inputs);
      else if (is_whole_word(operand) && !graph_.constant_value(operand))
        inputs.insert(operand);
    }
  }

  const ir::Graph& graph_;
  std::vector<Facts> nodes_;
  const ir::Section* loop_ = nullptr;
};

}  // namespace

Instructions min_instructions(const ir::Staged& staged) { return InstructionCounter(staged).count(); }

}  // namespace quern::bench
