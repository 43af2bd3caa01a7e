// The built-in hashes: each records its graph, and has a reference that shares no code with any kernel.
#pragma once

#include <bit>
#include <span>
#include <string_view>
#include <vector>

#include "hash/text.h"

namespace quern {

// In the hash's own words, of 32 or 64 bits.
struct Digest {
  std::vector<Word> words;
  std::endian byte_order;

  std::vector<Word> halves() const;  // of 32 bits each, in the order of their bytes
  Text text() const;
};

// What a hash has besides its text.
struct Start {
  Word seed;  // or, with a midstate, the number of bytes that led to it
  std::vector<Word> midstate{};
};

struct Hash {
  std::string_view name;
  size_t digest_bytes;
  size_t block_bytes;  // 0 for a hash that HMAC cannot use
  unsigned word_bits;
  std::endian byte_order;
  bool is_seeded;
  bool reads_utf16;  // its text is converted before it gets it
  Digest (*record)(const Text& text, const Start& start);
  Bytes (*reference)(std::string_view message, u32 seed);
  // The state after some whole blocks. Null for a hash that cannot start from one.
  Words (*midstate)(std::string_view blocks) = nullptr;

  // Between a digest's bytes and Digest::halves.
  Words to_halves(std::string_view bytes) const;
  Bytes to_bytes(std::span<const u32> halves) const;
  Digest from_halves(std::span<const Word> halves) const;

  Digest digest(const Text& text) const { return record(text, {constant(text.graph(), 0)}); }
};

std::span<const Hash> all_hashes();

// In either case, with or without hyphens. Null if there is none.
const Hash* hash_named(std::string_view name);

}  // namespace quern
