// A hash as one box sees it. Whatever the box leaves no choice about is folded away, such as the case of letters that
// are all small, and each node knows which of the text's bytes it depends on.
#pragma once

#include "hash/expression.h"
#include "invert/formula.h"
#include "space/box.h"

namespace quern {

struct ByteSpan {
  u32 first = ~0u, last = 0;

  bool empty() const { return first > last; }
  bool ends_before(size_t offset) const { return empty() || last < offset; }
  ByteSpan operator|(ByteSpan other) const { return {std::min(first, other.first), std::max(last, other.last)}; }
};

struct BoxGraph {
  Graph graph;
  std::vector<ByteSpan> spans;  // by node; only constants have an empty one
  Id digest = no_id;            // as `word_of_digest` gives it
  std::shared_ptr<const Words> constants;

  Formula formula(Id root) const { return {graph, constants, root}; }
};

// The digest has at most 8 bytes, and the box has no rules. Nothing if the graph is huge, or would need a routine.
std::optional<BoxGraph> graph_for_box(const Expression& expression, const Salt& salt, const Box& box);

}  // namespace quern
