#include <utility>

#include "ir/passes.h"
#include "ir/rewrite.h"
#include "ir/value.h"

namespace quern::ir {
namespace {

// Whether `slow` changes along fewer axes than `fast`, so that work on it is done less often.
bool is_slower(const Graph& graph, Id slow, Id fast) {
  const u8 few = graph.axes(slow) | axis::job, many = graph.axes(fast) | axis::job;
  return few != many && (few & ~many) == 0;
}

// One step of: x + k == t to x == t - k;  x ^ k == t to x == t ^ k;  rotl(x, n) == t to x == rotr(t, n).
bool undo_last_step(Value& value, Value& target) {
  Graph& graph = value.graph();
  Node last = graph[value.id()];
  Value undone;
  if (last.op == Op::rotl) {
    undone = rotr(target, int(last.detail));
  } else if (last.op == Op::add || last.op == Op::bit_xor) {
    if (is_slower(graph, last.in[0], last.in[1])) std::swap(last.in[0], last.in[1]);
    undone = target.apply(last.op == Op::add ? Op::sub : Op::bit_xor, Value(graph, last.in[1]));
  } else {
    return false;
  }
  if (!is_slower(graph, undone.id(), value.id())) return false;
  value = Value(graph, last.in[0]);
  target = undone;
  return true;
}

}  // namespace

Program trim(const Program& program) {
  Rewriter rewriter(program);
  return rewriter.run([&](Id, const Node& node) {
    Graph& graph = rewriter.after();
    if (node.op != Op::equal) return graph.add(node);
    Value value(graph, node.in[0]), target(graph, node.in[1]);
    if (is_slower(graph, value.id(), target.id())) std::swap(value, target);
    while (undo_last_step(value, target)) {
    }
    return equal(value, target).id();
  });
}

}  // namespace quern::ir
