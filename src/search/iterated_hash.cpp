#include "search/iterated_hash.h"

#include <fmt/core.h>

namespace quern::search {

Recurrence iterated_hash(const hash::Hash& hash) {
  const size_t words = hash.digest_bytes / 4;
  ir::Program begin, advance;
  const ir::Value low = input(begin.graph, 0) + row_index(begin.graph);
  begin.next_state = {low.id(), (input(begin.graph, 1) + less(low, row_index(begin.graph))).id()};
  begin.next_state.resize(words, begin.graph.constant(0));

  std::vector<ir::Value> first(words);
  for (size_t k = 0; k < words; ++k) first[k] = state(advance.graph, k);
  const auto step = [&](ir::Value, const std::vector<ir::Value>& halves) {
    return hash.digest(hash.from_halves(halves).text()).halves();
  };
  for (const ir::Value word : repeat(input(advance.graph, 0), first, step)) advance.next_state.push_back(word.id());

  const auto reference = [&hash, words](u64 position, u64 steps) {
    Words start = {u32(position), u32(position >> 32)};
    start.resize(words);
    Bytes digest = hash.to_bytes(start);
    for (u64 i = 0; i < steps; ++i) digest = hash.reference(digest, 0);
    return hash.to_halves(digest);
  };
  return {fmt::format("iterated {}", hash.name), u32(words), std::move(begin), std::move(advance), reference};
}

}  // namespace quern::search
