#include "ir/stage.h"

#include <algorithm>

#include "base/error.h"

namespace quern::ir {
namespace {

size_t words_of(const Node& node) { return divide_up<size_t>(node.width, 32); }

// Nodes that change stage together: one node, or a whole loop.
using Unit = std::span<const Id>;

// `nodes` are those of the code.
std::vector<Unit> units_of(const Code& code, std::span<const Id> nodes) {
  std::vector<Unit> units;
  const auto take = [&](size_t count) {
    units.push_back(nodes.first(count));
    nodes = nodes.subspan(count);
  };
  for (const Section& section : code) {
    if (section.is_loop()) {
      take(nodes_of(section).size());
    } else {
      for (size_t k = 0; k < section.nodes.size(); ++k) take(1);
    }
  }
  return units;
}

std::vector<Stage> outermost_stages(const Graph& graph, const std::vector<Unit>& units) {
  std::vector<Stage> stage_of(graph.size(), Stage::job);
  for (const Unit& unit : units) {
    u8 bits = 0;
    for (const Id id : unit) {
      const Node node = graph[id];
      if (node.op == Op::row || node.op == Op::state || node.uses_memory()) bits |= u8(Stage::row);
      if (node.op == Op::column) bits |= u8(Stage::column);
      if (node.op == Op::load && node.detail == scratch_table) bits |= u8(Stage::cell);
      for (const Id operand : node.operands()) bits |= u8(stage_of[operand]);
    }
    for (const Id id : unit) stage_of[id] = Stage(bits);
  }
  return stage_of;
}

// Keeps the longest start of a stage whose exports fit `budget`, and moves the rest to the cells.
void fit(Staged& staged, const std::vector<Unit>& units, Stage stage, size_t budget) {
  const Graph& graph = staged.graph();
  // With the cut at k, units before k stay. A value is exported while it is before the cut and a user is not.
  std::vector<size_t> exported_until(graph.size(), 0);
  for (size_t k = 0; k < units.size(); ++k) {
    for (const Id id : units[k]) {
      const Node node = graph[id];
      const size_t until = staged.stage_of[id] == stage ? k : units.size();
      for (const Id operand : node.operands()) exported_until[operand] = std::max(exported_until[operand], until);
    }
  }
  for (const Id id : staged.program.outputs()) exported_until[id] = units.size();
  std::vector<std::ptrdiff_t> change(units.size() + 2, 0);
  for (size_t k = 0; k < units.size(); ++k) {
    for (const Id id : units[k]) {
      const size_t from = graph[id].operands().empty() ? 0 : k + 1;  // leaves never move
      if (staged.stage_of[id] != stage || exported_until[id] < from) continue;
      change[from] += std::ptrdiff_t(words_of(graph[id]));
      change[exported_until[id] + 1] -= std::ptrdiff_t(words_of(graph[id]));
    }
  }
  size_t cut = 0;
  std::ptrdiff_t words = 0;
  for (size_t k = 0; k <= units.size(); ++k) {
    words += change[k];
    if (size_t(words) <= budget) cut = k;
  }
  for (size_t k = cut; k < units.size(); ++k)
    for (const Id id : units[k])
      if (staged.stage_of[id] == stage && !graph[id].operands().empty()) staged.stage_of[id] = Stage::cell;
}

void distribute(Staged& staged, const Code& code) {
  const Graph& graph = staged.graph();
  std::vector<bool> exported(graph.size());
  const auto use = [&](Id id, Stage user) {
    if (staged.stage_of[id] == user || exported[id] || graph[id].op == Op::constant) return;
    exported[id] = true;
    staged.parts[size_t(staged.stage_of[id])].exports.push_back(id);
  };
  const auto code_of = [&](Id id) -> Code& { return staged.parts[size_t(staged.stage_of[id])].code; };
  for (const Section& section : code) {
    if (section.is_loop()) code_of(section.counter).push_back(section);
    for (const Id id : section.is_loop() ? std::span<const Id>() : section.nodes) {
      Code& own = code_of(id);
      if (own.empty() || own.back().is_loop()) own.emplace_back();
      own.back().nodes.push_back(id);
    }
  }
  // Cells first: a device may keep only the first arguments in its fastest memory.
  for (const Stage user : {Stage::cell, Stage::column, Stage::row}) {
    for (const Id id : nodes_of(staged[user].code)) {
      const Node node = graph[id];
      for (const Id operand : node.operands()) use(operand, user);
    }
  }
  if (staged.program.score != no_id) use(staged.program.score, Stage::cell);
  for (const Id id : staged.program.next_state) {
    const Stage user = staged.program.state_by_cell ? Stage::cell : Stage::row;
    require((u8(staged.stage_of[id]) & ~u8(user)) == 0, "a row's state must not vary by column");
    use(id, user);
  }
}

}  // namespace

size_t Staged::exported_words(Stage stage) const {
  size_t words = 0;
  for (const Id id : (*this)[stage].exports) words += words_of(graph()[id]);
  return words;
}

Staged stage(Program program, const Budget& budget) {
  const Code code = schedule(program);
  const std::vector<Id> nodes = nodes_of(code);
  const std::vector<Unit> units = units_of(code, nodes);
  Staged staged{std::move(program), {}, {}};
  staged.stage_of = outermost_stages(staged.graph(), units);
  require(staged.program.memory_words == 0 || !staged.program.has_cells(), "only rows have memory");
  if (staged.program.has_cells() && (staged.program.next_state.empty() || staged.program.state_by_cell))
    fit(staged, units, Stage::row, budget.row_words);
  fit(staged, units, Stage::column, budget.column_words);
  distribute(staged, code);
  return staged;
}

}  // namespace quern::ir
