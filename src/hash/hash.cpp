#include "hash/hash.h"

#include <algorithm>

#include <fmt/format.h>
#include <map>
#include <mutex>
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

const Hash& keep(Hash hash) {
  static std::mutex mutex;
  static auto& kept = *new std::map<std::string, Hash>;
  const std::lock_guard lock(mutex);
  const std::string key = hash.name + hash.arguments;
  if (!kept.contains(key)) kept[key] = std::move(hash);
  return kept[key];
}

const Hash& slice_of(size_t begin, size_t end) {
  const auto record = [=](const SymbolicBytes& text, const Start&) {
    Digest digest{{}, std::endian::big, end - begin};
    for (size_t at = begin; at < end; at += 4) {
      const size_t shift = at % 4 * 8;
      const Value word =
          shift == 0 ? text.word(at / 4) : text.word(at / 4) >> shift | text.word(at / 4 + 1) << (32 - shift);
      digest.words.push_back(byte_swap(word & ir::ones(unsigned(8 * std::min<size_t>(end - at, 4)))));
    }
    return digest;
  };
  Hash hash{
      "",    end - begin,      0,
      32,    std::endian::big, false,
      false, record,           [=](std::string_view text, u64) { return Bytes(text.substr(begin, end - begin)); }};
  hash.arguments = fmt::format("[{}:{}]", begin, end);
  return keep(std::move(hash));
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
