// HMAC, as RFC 2104 gives it.
#pragma once

#include "hash/hash.h"

namespace quern::hash {

// The key as one block. A longer key is hashed first.
inline std::vector<Value> hmac_key_block(const Hash& hash, const SymbolicBytes& key) {
  const SymbolicBytes hashed = key.length().longest > hash.block_bytes ? hash.digest(key).text() : key;
  const Value is_long = less(constant(key.graph(), hash.block_bytes), key.length().bytes);
  std::vector<Value> block;
  for (size_t k = 0; k < hash.block_bytes / 4; ++k)
    block.push_back(key.length().longest > hash.block_bytes ? select(is_long, hashed.word(k), key.word(k))
                                                            : key.word(k));
  return block;
}

inline Digest hmac(const Hash& hash, const std::vector<Value>& key_block, const SymbolicBytes& message) {
  const auto padded = [&](u32 pad) {
    std::vector<Value> block = key_block;
    for (Value& word : block) word = word ^ pad;
    return SymbolicBytes(block, hash.block_bytes);
  };
  return hash.digest(padded(0x5c5c5c5c) + hash.digest(padded(0x36363636) + message).text());
}

}  // namespace quern::hash
