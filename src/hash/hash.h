// The built-in hashes. They all pad a message in one way and compress it 64 bytes at a time.
#pragma once

#include <bit>
#include <span>
#include <string_view>
#include <vector>

#include "graph/word.h"

namespace quern {

constexpr size_t block_bytes = 64, block_words = 16;

// The padding is a one bit, zeros, and the length in 8 bytes.
constexpr size_t shortest_padding = 9;
constexpr size_t blocks_of(size_t length) { return divide_up(length + shortest_padding, block_bytes); }

struct Hash {
  std::string_view name;
  std::string_view hashcat_mode;
  std::endian byte_order;
  std::span<const u32> initial;
  void (*record)(std::span<Word> state, std::span<const Word> block);
  void (*compute)(std::span<u32> state, std::span<const u32> block);
  // By libgcrypt, which shares no code with the rest.
  Bytes (*reference_digest)(std::string_view message);

  size_t digest_bytes() const { return 4 * initial.size(); }

  Words to_words(std::string_view bytes) const;  // the last word is filled up with zeros
  Bytes to_bytes(std::span<const u32> words) const;
  Words padded(std::string_view message) const;

  // The state before any block, and after all of a padded message.
  std::vector<Word> start(Graph& graph) const;
  std::vector<Word> digest(std::span<const Word> padded_message) const;
  Bytes digest(std::string_view message) const;
};

std::span<const Hash> all_hashes();

// By name, in either case and with or without a hyphen, or by hashcat's mode number.
const Hash& find_hash(std::string_view name);

// Hex in either case, perhaps with 0x or spaces around it, or a line that md5sum and its kin print.
Bytes parse_digest(std::string_view text, const Hash& hash);

}  // namespace quern
