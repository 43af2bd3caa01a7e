// A hash as one mask sees it. Whatever the mask leaves no choice about is folded away, such as the case of letters that
// are all small, and each node knows which of the text's bytes it depends on.
#pragma once

#include "hash/expression.h"
#include "keyspace/mask.h"
#include "mitm/formula.h"

namespace quern::mitm {

struct ByteSpan {
  u32 first = ~0u, last = 0;

  bool empty() const { return first > last; }
  bool ends_before(size_t offset) const { return empty() || last < offset; }
  ByteSpan operator|(ByteSpan other) const { return {std::min(first, other.first), std::max(last, other.last)}; }
};

struct MaskGraph {
  ir::Graph graph;
  std::vector<ByteSpan> spans;  // by node; only constants have an empty one
  ir::Id digest = ir::no_id;    // as `word_of_digest` gives it
  std::shared_ptr<const Words> constants;

  Formula formula(ir::Id root) const { return {graph, constants, root}; }
};

// The digest has at most 8 bytes, and the mask has no rules. Nothing if the graph is huge, or would need a prologue.
std::optional<MaskGraph> graph_for_mask(const hash::Expression& expression, const hash::Salt& salt,
                                        const keyspace::Mask& mask);

}  // namespace quern::mitm
