#include "base/error.h"
#include "ir/passes.h"
#include "ir/rewrite.h"
#include "ir/value.h"

namespace quern::ir {

Program mask_branches(const Program& program) {
  Rewriter rewriter(program);
  Graph& graph = rewriter.after();
  return rewriter.run([&](Id, Node node) {
    if (node.op == Op::result && graph.differs_by_row(graph[node.in[0]].in[0])) {
      require(program.memory_words == 0, "a store cannot be masked");
      const Value kept(graph, node.in[0]), condition(graph, graph[graph[kept.id()].in[0]].in[0]);
      node.in[1] = select(resize(condition, kept.width()), Value(graph, node.in[1]), kept).id();
    }
    return graph.add(node);
  });
}

}  // namespace quern::ir
