#include "ir/interpreter.h"

#include "base/error.h"

namespace quern::ir {
namespace {

template <class Word>
Word& word_at(std::span<Word> words, u64 index) {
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
    case Op::fetch: return word_at(surroundings.memory, operand(0));
    case Op::store: return word_at(surroundings.memory, operand(0)) = u32(operand(1));
    default: return evaluate(node, operand(0), operand(1), operand(2));
  }
}

void Interpreter::run(const Code& code, const Surroundings& surroundings) {
  for (const Section& section : code) {
    if (section.is_loop())
      run_loop(section, surroundings);
    else
      for (const Id id : section.nodes) values_[id] = compute(id, surroundings);
  }
}

void Interpreter::run_loop(const Section& loop, const Surroundings& surroundings) {
  for (const Id result : loop.nodes) values_[result] = values_[graph_[graph_[result].in[0]].in[1]];
  for (u64 pass = 0; pass < values_[graph_[loop.counter].in[0]]; ++pass) {
    values_[loop.counter] = pass;
    for (const Id result : loop.nodes) values_[graph_[result].in[0]] = values_[result];
    run(loop.body, surroundings);
    for (const Id result : loop.nodes) values_[result] = values_[graph_[result].in[1]];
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
