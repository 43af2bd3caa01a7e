#include "ir/value.h"

#include "base/error.h"

namespace quern::ir {

Value Value::apply(Op op, Value other) const {
  require(width() == other.width(), "operands differ in width");
  // Folded at once, so that code that records a graph can see which of its indices are constants.
  if (const auto a = known(), b = other.known(); a && b) return like(evaluate({op, u8(width())}, *a, *b, 0));
  return {graph(), graph().add(op, {id_, other.id_})};
}

Value resize(Value a, unsigned width) {
  require(width >= 8 && width <= 64 && std::has_single_bit(width), "words have 8, 16, 32 or 64 bits");
  return {a.graph(), a.graph().add({.op = Op::resize, .width = u8(width), .in = {a.id(), no_id, no_id}})};
}

Value select(Value condition, Value if_set, Value if_zero) {
  require(condition.width() == if_set.width() && if_set.width() == if_zero.width(), "operands differ in width");
  return {condition.graph(), condition.graph().add(Op::select, {condition.id(), if_set.id(), if_zero.id()})};
}

Value load(size_t table, Value index) {
  require(index.width() == 32, "a table index has 32 bits");
  return index.apply(Op::load, table);
}

Value fetch(Value index) { return {index.graph(), index.graph().add_in_place(Op::fetch, {index.id()})}; }

void store(Value index, Value word) {
  require(index.width() == 32 && word.width() == 32, "memory has words of 32 bits");
  index.graph().add_in_place(Op::store, {index.id(), word.id()});
}

std::vector<Value> repeat(Value count, const std::vector<Value>& first, const LoopBody& body) {
  Graph& graph = count.graph();
  const u8 forbidden = graph.possible_bits(count.id()) <= 1 ? axis::column : axis::cell;
  require(count.width() == 32 && (graph.axes(count.id()) & forbidden) == 0, "a count is one word for the launch");
  if (count.known() && graph.open_loop != no_id) {
    std::vector<Value> values = first;
    for (u64 pass = 0; pass < *count.known(); ++pass) values = body(count.like(pass), values);
    return values;
  }
  const Value counter(graph, graph.add_in_place(Op::loop, {count.id()}));
  std::vector<Value> carried;
  for (const Value value : first)
    carried.emplace_back(graph, graph.add(Op::carried, {counter.id(), value.id()}, carried.size()));
  graph.open_loop = counter.id();
  std::vector<Value> results = body(counter, carried);
  graph.open_loop = graph.loop_around(counter.id());
  require(results.size() == carried.size(), "a loop's body gives one word for each that it carries");
  for (size_t i = 0; i < results.size(); ++i) results[i] = carried[i].apply(Op::result, results[i]);
  return results;
}

}  // namespace quern::ir
