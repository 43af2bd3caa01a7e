// The three ways to feed a text to a hash's definition. Each takes its reference, if libgcrypt does not know its name.
#pragma once

#include <algorithm>

#include "base/gcrypt.h"
#include "hash/hash.h"

namespace quern::hash {

std::vector<Value> join_halves(std::span<const Value> halves, unsigned word_bits, std::endian order);

template <size_t Size>
std::array<Value, Size> array_of(const std::vector<Value>& words) {
  std::array<Value, Size> array;
  std::ranges::copy(words, array.begin());
  return array;
}

template <class Definition>
Bytes by_libgcrypt(std::string_view message, u32) {
  static const int algorithm = gcrypt_algorithm(Definition::name);
  return gcrypt_digest(algorithm, message);
}

template <class Definition>
constexpr auto midstate_of() {
  if constexpr (sizeof Definition::initial[0] != 4)
    return nullptr;
  else
    return +[](std::string_view blocks) {
      auto state = Definition::initial;
      for (std::array<u32, 16> block{}; !blocks.empty(); blocks.remove_prefix(64)) {
        std::ranges::copy(from_little_endian(blocks.substr(0, 64)), block.begin());
        for (u32& word : block) word = Definition::byte_order == std::endian::big ? __builtin_bswap32(word) : word;
        Definition::compress(state, block);
      }
      return Words(state.begin(), state.end());
    };
}

// Blocks of 16 words, of which the very last two hold the length in bits.
template <class Definition>
Hash merkle_damgard(Bytes (*reference)(std::string_view, u32) = by_libgcrypt<Definition>) {
  constexpr size_t word_bytes = sizeof Definition::initial[0];
  constexpr std::endian order = Definition::byte_order;
  return {Definition::name,
          Definition::digest_bytes,
          16 * word_bytes,
          8 * word_bytes,
          order,
          false,
          false,
          [](const SymbolicBytes& text, const Start& start) {
            std::vector<Value> first;
            for (const u64 word : Definition::initial) first.push_back(constant(text.graph(), word, 8 * word_bytes));
            if (!start.midstate.empty()) first = start.midstate;
            const auto take = [&](std::vector<Value>& state, std::vector<Value>& block, Value last) {
              if (order == std::endian::big) std::ranges::transform(block, block.begin(), ir::byte_swap);
              Value& bits = block[order == std::endian::big ? block.size() - 1 : 14];
              bits = bits ^ ((start.seed + text.length().bytes) << 3 & last);
              auto words = array_of<std::tuple_size_v<decltype(Definition::initial)>>(state);
              const std::vector<Value> message = join_halves(block, 8 * word_bytes, order);
              Definition::compress(words, array_of<16>(message));
              state.assign(words.begin(), words.end());
            };
            Digest digest{absorb(text, {16 * word_bytes, 0x80, 2 * word_bytes}, first, take), order};
            digest.words.resize(Definition::digest_bytes / word_bytes);
            return digest;
          },
          reference,
          midstate_of<Definition>()};
}

template <class Definition>
Hash sponge(Bytes (*reference)(std::string_view, u32) = by_libgcrypt<Definition>) {
  constexpr size_t rate = 200 - 2 * Definition::digest_bytes;
  constexpr unsigned word_bits = Definition::digest_bytes % 8 == 0 ? 64 : 32;  // 224 bits end within a lane
  return {Definition::name,
          Definition::digest_bytes,
          rate,
          word_bits,
          std::endian::little,
          false,
          false,
          [](const SymbolicBytes& text, const Start&) {
            const auto take = [&](std::vector<Value>& state, std::vector<Value>& block, Value last) {
              block.back() = block.back() ^ (last & 0x80000000);
              auto lanes = array_of<25>(state);
              std::ranges::transform(join_halves(block, 64, std::endian::little), lanes, lanes.begin(), std::bit_xor());
              Definition::permute(lanes);
              state.assign(lanes.begin(), lanes.end());
            };
            Digest digest{absorb(text, {rate, Definition::marker, 0}, {25, constant(text.graph(), 0, 64)}, take),
                          std::endian::little};
            if (word_bits == 32) digest.words = digest.halves();
            digest.words.resize(8 * Definition::digest_bytes / word_bits);
            return digest;
          },
          reference};
}

// Where no library has the hash, its reference is its definition on plain integers.
template <class Definition>
Bytes by_definition(std::string_view message, u32 seed) {
  u32 state = Definition::start(seed);
  const auto length = u32(message.size());
  for (; message.size() >= Definition::unit_bytes; message.remove_prefix(Definition::unit_bytes))
    state = Definition::step(state, from_little_endian(message.substr(0, Definition::unit_bytes))[0]);
  return to_little_endian(
      {__builtin_bswap32(Definition::finish(state, from_little_endian(Bytes(message) + '\0')[0], length))});
}

// A number of 32 bits, from a state that takes a few bytes at a time.
template <class Definition>
Hash stepwise(Bytes (*reference)(std::string_view, u32) = by_definition<Definition>) {
  Hash hash{Definition::name,
            4,
            0,
            32,
            std::endian::big,
            Definition::is_seeded,
            Definition::unit_bytes == 2,
            [](const SymbolicBytes& text, const Start& start) {
              const Value state =
                  fold(text, Definition::unit_bytes, Definition::start(start.seed), Definition::template step<Value>);
              return Digest{{Definition::finish(state, text.word(text.length().bytes >> 2), text.length().bytes)},
                            std::endian::big};
            },
            reference};
  hash.is_stepwise = Definition::unit_bytes <= 2;
  if constexpr (requires { Definition::default_start; }) hash.default_start = Definition::default_start;
  return hash;
}

inline Hash of_utf16(std::string_view name, Hash hash) {
  hash.name = name;
  hash.block_bytes = 0;
  hash.reads_utf16 = true;
  return hash;
}

}  // namespace quern::hash
