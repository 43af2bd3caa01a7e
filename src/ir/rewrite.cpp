#include "ir/rewrite.h"

#include <unordered_map>

namespace quern::ir {

std::vector<u32> count_uses(const Program& program) {
  const Graph& graph = program.graph;
  std::unordered_map<Id, Id> result_of;
  std::vector<Id> pending = program.outputs();
  for (Id id = 0; id < graph.size(); ++id) {
    if (graph[id].op == Op::result) result_of[graph[id].in[0]] = id;
    if (graph[id].op == Op::store) pending.push_back(id);
  }

  std::vector<u32> uses(graph.size());
  while (!pending.empty()) {
    const Id id = pending.back();
    pending.pop_back();
    if (uses[id]++ != 0) continue;
    const Node node = graph[id];
    pending.insert(pending.end(), node.operands().begin(), node.operands().end());
    if (node.op == Op::carried) pending.push_back(result_of.at(id));  // the next pass reads it
  }
  return uses;
}

Rewriter::Rewriter(const Program& program)
    : old_(program), uses_(count_uses(program)), inner_(uses_.size()), replacements_(uses_.size(), no_id) {
  for (Id id = 0; id < before().size(); ++id) {
    if (uses_[id] == 0) continue;
    const Node node = before()[id];
    for (const Id operand : node.operands()) inner_[operand] = before()[operand].op == node.op;
  }
}

Program Rewriter::run(const std::function<Id(Id, const Node&)>& replace) {
  for (Id old = 0; old < before().size(); ++old) {
    if (uses_[old] == 0) continue;
    Node node = before()[old];
    for (Id& operand : node.in)
      if (operand != no_id) operand = replacements_[operand];
    replacements_[old] = replace(old, node);
  }
  if (old_.score != no_id) new_.score = replacements_[old_.score];
  for (const Id id : old_.next_state) new_.next_state.push_back(replacements_[id]);
  new_.state_by_cell = old_.state_by_cell;
  new_.prologue = old_.prologue;
  new_.has_many_rows = old_.has_many_rows;
  new_.memory_words = old_.memory_words;
  return std::move(new_);
}

std::vector<Id> Rewriter::terms(Id old, const std::function<bool(Id)>& open) const {
  std::vector<Id> found;
  for (std::vector<Id> pending = {old}; !pending.empty();) {
    const Id id = pending.back();
    pending.pop_back();
    if (id == old || (is_inner(id) && open(id))) {
      pending.push_back(before()[id].in[1]);
      pending.push_back(before()[id].in[0]);
    } else {
      found.push_back(id);
    }
  }
  return found;
}

}  // namespace quern::ir
