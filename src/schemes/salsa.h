// What scrypt and yescrypt share. Their blocks are chunks of 64 bytes. In a chunk, word i is Salsa20's word 5i mod 16,
// so that each vector of four holds a diagonal.
#pragma once

#include <nettle/pbkdf2.h>

#include <array>
#include <span>

#include "base/types.h"

namespace quern::schemes {

using Diagonal [[gnu::vector_size(16), gnu::may_alias]] = u32;

struct [[gnu::may_alias]] Chunk {
  Diagonal a, b, c, d;

  [[gnu::always_inline]] Chunk operator^(const Chunk& other) const {
    return {a ^ other.a, b ^ other.b, c ^ other.c, d ^ other.d};
  }

  [[gnu::always_inline]] void salsa_round() {
    const auto turned = [](Diagonal sum, int bits) { return sum << bits | sum >> (32 - bits); };
    b ^= turned(a + d, 7);
    c ^= turned(b + a, 9);
    d ^= turned(c + b, 13);
    a ^= turned(d + c, 18);
    *this = {a, Diagonal{d[1], d[2], d[3], d[0]}, Diagonal{c[2], c[3], c[0], c[1]}, Diagonal{b[3], b[0], b[1], b[2]}};
  }
};

// Of several hashes at once, since each step waits for the one before.
template <int Rounds, size_t Hashes>
[[gnu::always_inline]] inline void salsa(std::array<Chunk, Hashes>& chunks) {
  std::array<Chunk, Hashes> mixed = chunks;
#pragma GCC unroll 8
  for (int round = 0; round < Rounds; ++round)
#pragma GCC unroll 2
    for (size_t k = 0; k < Hashes; ++k) mixed[k].salsa_round();
#pragma GCC unroll 2
  for (size_t k = 0; k < Hashes; ++k)
    chunks[k] = {chunks[k].a + mixed[k].a, chunks[k].b + mixed[k].b, chunks[k].c + mixed[k].c,
                 chunks[k].d + mixed[k].d};
}

inline Bytes pbkdf2_once(std::string_view password, std::string_view salt, size_t bytes) {
  Bytes key(bytes, '\0');
  pbkdf2_hmac_sha256(password.size(), reinterpret_cast<const u8*>(password.data()), 1, salt.size(),
                     reinterpret_cast<const u8*>(salt.data()), bytes, reinterpret_cast<u8*>(key.data()));
  return key;
}

inline size_t salsa_word_at(size_t i) { return i / 16 * 16 + i * 5 % 16; }

inline void to_diagonals(std::string_view block, std::span<u32> words) {
  const Words plain = from_little_endian(block);
  for (size_t i = 0; i < words.size(); ++i) words[i] = plain[salsa_word_at(i)];
}

inline Bytes from_diagonals(std::span<const u32> words) {
  Words plain(words.size());
  for (size_t i = 0; i < words.size(); ++i) plain[salsa_word_at(i)] = words[i];
  return to_little_endian(plain);
}

}  // namespace quern::schemes
