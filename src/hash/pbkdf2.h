// The first block of PBKDF2's key (RFC 8018 section 5.2), as a state that launches take through its iterations.
// The state is the running XOR, the last HMAC, and the password's block.
#pragma once

#include "hash/hmac.h"

namespace quern::hash {

inline u32 pbkdf2_state_words(const Hash& hash) { return u32(2 * hash.digest_bytes + hash.block_bytes) / 4; }

// The state after one iteration.
inline std::vector<ir::Id> pbkdf2_start(const Hash& hash, const SymbolicBytes& password, const SymbolicBytes& salt) {
  const std::vector<Value> key = hmac_key_block(hash, password);
  const std::vector<Value> first = hmac(hash, key, salt + SymbolicBytes(salt.graph(), {"\0\0\0\1", 4})).halves();
  std::vector<ir::Id> words;
  for (const auto* part : {&first, &first, &key})
    for (const Value word : *part) words.push_back(word.id());
  return words;
}

// Takes as many more iterations as input 0 says. The password's two blocks are compressed once, outside the loop.
inline ir::Program pbkdf2_iterations(const Hash& hash) {
  ir::Program program;
  const size_t halves = hash.digest_bytes / 4;
  std::vector<Value> changing, key;
  for (size_t k = 0; k < pbkdf2_state_words(hash); ++k)
    (k < 2 * halves ? changing : key).push_back(state(program.graph, k));
  const auto iterate = [&](Value, std::vector<Value> words) {
    const std::vector<Value> next = hmac(hash, key, hash.from_halves(std::span(words).last(halves)).text()).halves();
    for (size_t k = 0; k < halves; ++k) words[k] = words[k] ^ (words[halves + k] = next[k]);
    return words;
  };
  for (const Value word : repeat(input(program.graph, 0), changing, iterate)) program.next_state.push_back(word.id());
  return program;
}

inline Digest pbkdf2_result(const Hash& hash, ir::Graph& graph) {
  std::vector<Value> halves;
  for (size_t k = 0; k < hash.digest_bytes / 4; ++k) halves.push_back(state(graph, k));
  return hash.from_halves(halves);
}

}  // namespace quern::hash
