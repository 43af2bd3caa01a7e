#include "hash/by_length.h"

#include "base/error.h"
#include "base/text.h"

namespace quern::hash {

Hash small_hash(std::string name, size_t digest_bytes) {
  return {.name = std::move(name),
          .digest_bytes = digest_bytes,
          .block_bytes = 0,
          .word_bits = 32,
          .byte_order = std::endian::big,
          .is_seeded = false,
          .reads_utf16 = false,
          .record = {},
          .reference = {},
          .seed_bytes = 4};
}

Digest digest_of(Value value, size_t bytes) {
  if (bytes <= 4) return {{resize(value, 32) << (32 - 8 * bytes)}, std::endian::big, bytes};
  value = value << (64 - 8 * bytes);
  return {{resize(value >> 32, 32), resize(value, 32)}, std::endian::big, bytes};
}

Bytes bytes_of_digest(u64 value, size_t digest_bytes) {
  return to_little_endian({__builtin_bswap32(u32(value >> 32)), __builtin_bswap32(u32(value))})
      .substr(8 - digest_bytes);
}

Value by_length(const std::string& name, const SymbolicBytes& text, size_t unit_bytes,
                const std::function<Value(size_t bytes)>& record_one) {
  constexpr size_t max_nodes = 1000000;  // compilers take minutes over more
  const Length& length = text.length();
  const size_t nodes_before = text.graph().size();
  Value value;
  for (size_t bytes = length.shortest; bytes <= length.longest; bytes += unit_bytes) {
    const Value own = record_one(bytes);
    value = bytes == length.shortest ? own : select(resize(equal(length.bytes, bytes), own.width()), own, value);
    if (text.graph().size() - nodes_before > max_nodes)
      throw Error("{} makes a kernel of over {} operations for texts of up to {} bytes", name, max_nodes,
                  length.longest);
  }
  return value;
}

}  // namespace quern::hash
