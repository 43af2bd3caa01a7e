// HMAC, as RFC 2104 gives it.
#pragma once

#include "hash/hash.h"

namespace quern {

// The key as one block. A longer key is hashed first.
inline std::vector<Word> hmac_key_block(const Hash& hash, const Text& key) {
  const Text hashed = key.length().longest > hash.block_bytes ? hash.digest(key).text() : key;
  const Word is_long = less(constant(key.graph(), hash.block_bytes), key.length().bytes);
  std::vector<Word> block;
  for (size_t k = 0; k < hash.block_bytes / 4; ++k)
    block.push_back(key.length().longest > hash.block_bytes ? select(is_long, hashed.word(k), key.word(k))
                                                            : key.word(k));
  return block;
}

inline Digest hmac(const Hash& hash, const std::vector<Word>& key_block, const Text& message) {
  const auto padded = [&](u32 pad) {
    std::vector<Word> block = key_block;
    for (Word& word : block) word = word ^ pad;
    return Text(block, hash.block_bytes);
  };
  return hash.digest(padded(0x5c5c5c5c) + hash.digest(padded(0x36363636) + message).text());
}

}  // namespace quern
