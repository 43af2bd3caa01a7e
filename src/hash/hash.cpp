#include "hash/hash.h"

#include <algorithm>

#include "hash/constructions.h"

namespace quern::hash {

std::vector<Value> join_halves(std::span<const Value> halves, unsigned word_bits, std::endian order) {
  if (word_bits == 32) return {halves.begin(), halves.end()};
  std::vector<Value> words;
  for (size_t i = 0, high = order == std::endian::big ? 0 : 1; i < halves.size(); i += 2)
    words.push_back(resize(halves[i + high], 64) << 32 | resize(halves[i + 1 - high], 64));
  return words;
}

std::vector<Value> Digest::halves() const {
  if (words[0].width() == 32) return words;
  std::vector<Value> all;
  for (const Value word : words)
    for (const bool first : {true, false})
      all.push_back(resize(first == (byte_order == std::endian::big) ? word >> 32 : word, 32));
  return all;
}

SymbolicBytes Digest::text() const {
  std::vector<Value> all = halves();
  if (byte_order == std::endian::big) std::ranges::transform(all, all.begin(), ir::byte_swap);
  return {all, bytes != 0 ? bytes : 4 * all.size()};
}

Words Hash::to_halves(std::string_view bytes) const {
  Words halves = from_little_endian(bytes);
  if (byte_order == std::endian::big)
    for (u32& half : halves) half = __builtin_bswap32(half);
  return halves;
}

Bytes Hash::to_bytes(std::span<const u32> halves) const {
  return to_little_endian(to_halves(to_little_endian({halves.begin(), halves.end()})));
}

Digest Hash::from_halves(std::span<const Value> halves) const {
  return {join_halves(halves, word_bits, byte_order), byte_order};
}

}  // namespace quern::hash
