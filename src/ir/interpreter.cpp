#include "ir/interpreter.h"

#include "base/error.h"

namespace quern::ir {
namespace {

u32 word_at(std::span<const u32> words, u64 index) {
  require(index < words.size(), "a program read beyond its words");
  return words[index];
}

}  // namespace

u64 Interpreter::compute(Id id, const Surroundings& surroundings) const {
  const Node node = graph_[id];
  const auto operand = [&](size_t i) { return node.in[i] == no_id ? 0 : values_[node.in[i]]; };
  switch (node.op) {
    case Op::input: return word_at(surroundings.inputs, node.detail);
    case Op::state: return word_at(surroundings.state, node.detail);
    case Op::load: return word_at(surroundings.tables[node.detail], operand(0));
    case Op::row: return surroundings.row;
    case Op::column: return surroundings.column;
    case Op::carried: return values_[id];
    case Op::result: return operand(1);
    default: return evaluate(node, operand(0), operand(1), operand(2));
  }
}

void Interpreter::run(const Code& code, const Surroundings& surroundings) {
  for (const Section& section : code) {
    u64 passes = 1;
    std::vector<Id> results;
    if (section.is_loop()) {
      passes = values_[graph_[section.counter].in[0]];
      for (const Id id : section.nodes)
        if (graph_[id].op == Op::result) results.push_back(id);
    }
    for (const Id result : results) values_[result] = values_[graph_[graph_[result].in[0]].in[1]];
    for (u64 pass = 0; pass < passes; ++pass) {
      if (section.is_loop()) values_[section.counter] = pass;
      for (const Id result : results) values_[graph_[result].in[0]] = values_[result];
      for (const Id id : section.nodes) values_[id] = compute(id, surroundings);
    }
  }
}

Words interpret(const Program& program, Surroundings surroundings) {
  Words scratch(program.prologue ? program.prologue->scratch_words : 0);
  if (program.prologue) {
    program.prologue->for_row.on_host(scratch.data(), surroundings.tables, surroundings.row);
    program.prologue->for_column.on_host(scratch.data(), surroundings.tables, surroundings.column);
  }
  surroundings.tables[scratch_table] = scratch;
  Interpreter values(program.graph);
  values.run(schedule(program), surroundings);
  Words outputs;
  for (const Id id : program.outputs()) outputs.push_back(u32(values[id]));
  return outputs;
}

Words job_arguments(const Staged& staged, std::span<const u32> inputs, const TableViews& tables) {
  Interpreter values(staged.graph());
  values.run(staged[Stage::job].code, {.inputs = inputs, .tables = tables});
  Words arguments;
  for (const Id id : staged[Stage::job].exports) {
    arguments.push_back(u32(values[id]));
    if (staged.graph()[id].width == 64) arguments.push_back(u32(values[id] >> 32));
  }
  return arguments;
}

}  // namespace quern::ir
