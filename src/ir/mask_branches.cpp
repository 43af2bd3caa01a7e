#include "base/error.h"
#include "ir/passes.h"
#include "ir/rewrite.h"
#include "ir/value.h"

namespace quern::ir {
namespace {

bool leaves_a_branch_by_row(const Graph& graph, const Node& node) {
  return node.op == Op::result && graph.differs_by_row(graph[node.in[0]].in[0]);
}

}  // namespace

Program mask_branches(const Program& program) {
  bool has_one = false;
  for (Id id = 0; id < program.graph.size(); ++id) has_one |= leaves_a_branch_by_row(program.graph, program.graph[id]);
  if (!has_one) return program;

  Rewriter rewriter(program);
  Graph& graph = rewriter.after();
  return rewriter.run([&](Id, Node node) {
    if (leaves_a_branch_by_row(graph, node)) {
      require(program.memory_words == 0, "a store cannot be masked");
      const Value kept(graph, node.in[0]), condition(graph, graph[graph[kept.id()].in[0]].in[0]);
      node.in[1] = select(resize(condition, kept.width()), Value(graph, node.in[1]), kept).id();
    }
    return graph.add(node);
  });
}

}  // namespace quern::ir
