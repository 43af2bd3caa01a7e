// The built-in hashes: each records its graph, and has a reference that shares no code with any kernel.
#pragma once

#include <bit>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include <optional>
#include "hash/symbolic_bytes.h"

namespace quern::hash {

constexpr size_t constants_table = 5;

// In the hash's own words, of 32 or 64 bits.
struct Digest {
  std::vector<Value> words;
  std::endian byte_order;
  size_t bytes = 0;  // if they end before the words do, which then end in zeros

  std::vector<Value> halves() const;  // of 32 bits each, in the order of their bytes
  SymbolicBytes text() const;
};

// What a hash has besides its text.
struct Start {
  Value seed;  // or, with a midstate, the number of bytes that led to it
  std::vector<Value> midstate{};
  size_t first_constant = 0;  // where its own are in the table
};

struct Hash {
  std::string name;
  size_t digest_bytes;
  size_t block_bytes;  // 0 for a hash that HMAC cannot use
  unsigned word_bits;
  std::endian byte_order;
  bool is_seeded;
  bool reads_utf16;  // its text is converted before it gets it
  std::function<Digest(const SymbolicBytes& text, const Start& start)> record;
  std::function<Bytes(std::string_view message, u64 seed)> reference;
  // The state after some whole blocks. Null for a hash that cannot start from one.
  Words (*midstate)(std::string_view blocks) = nullptr;
  // Only a hash from source has this: the words that its kernels look up. It is recorded length by length.
  std::function<Words()> constants{};
  size_t seed_bytes = 4;  // or 8
  // Its state takes one character at a time.
  bool is_stepwise = false;
  // Where an expression may give that state another start. It then gets the difference as its seed.
  std::optional<u64> default_start{};
  std::string arguments{};  // that choose it among those of its name

  // Between a digest's bytes and Digest::halves.
  Words to_halves(std::string_view bytes) const;
  Bytes to_bytes(std::span<const u32> halves) const;
  Digest from_halves(std::span<const Value> halves) const;

  Digest digest(const SymbolicBytes& text) const { return record(text, {constant(text.graph(), 0)}); }
};

// Those with a header of their own.
std::span<const Hash> all_hashes();
// Those, the hashes of names, and the named CRCs.
std::vector<const Hash*> built_in_hashes();

// Makes a hash live as long as the program, since compilers that outlive a run may still read it. Of those with one
// name and equal arguments, it keeps the first.
const Hash& keep(Hash hash);
// Its digest is bytes `begin` to `end` of its text.
const Hash& slice_of(size_t begin, size_t end);

// In either case, with or without hyphens. Null if there is none.
const Hash* hash_named(std::string_view name);

}  // namespace quern::hash
