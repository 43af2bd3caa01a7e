#include "search/iterated_hash.h"

#include <fmt/core.h>

namespace quern {

Recurrence iterated_hash(const Hash& hash) {
  const size_t words = hash.initial.size();
  Program begin, advance;
  const Word low = input(begin.graph, 0) + row_index(begin.graph);
  begin.next_state = {low.id(), (input(begin.graph, 1) + less(low, row_index(begin.graph))).id()};
  begin.next_state.resize(words, begin.graph.constant(0));

  std::vector<Word> first(words);
  for (size_t k = 0; k < words; ++k) first[k] = state(advance.graph, k);
  const Words padded = hash.padded(Bytes(hash.digest_bytes(), '\0'));
  const auto step = [&](Word counter, std::vector<Word> message) {
    for (size_t k = words; k < padded.size(); ++k) message.push_back(counter.like(padded[k]));
    return hash.digest(message);
  };
  for (const Word word : repeat(input(advance.graph, 0), first, step)) advance.next_state.push_back(word.id());

  const auto reference = [&hash, words](u64 position, u64 steps) {
    Words start = {u32(position), u32(position >> 32)};
    start.resize(words);
    Bytes digest = hash.to_bytes(start);
    for (u64 i = 0; i < steps; ++i) digest = hash.reference_digest(digest);
    return hash.to_words(digest);
  };
  return {fmt::format("iterated {}", hash.name), u32(words), std::move(begin), std::move(advance), reference};
}

}  // namespace quern
