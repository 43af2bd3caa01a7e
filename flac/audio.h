// What is known of a recording, apart from its samples.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace quern_flac {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using std::size_t;
using Bytes = std::string;

// As in FLAC, a length or a position "in samples" counts those of one channel.
struct Format {
  u32 rate = 0, channels = 0, bits = 0;

  bool operator==(const Format&) const = default;
};

// The next depth that a frame's header can name, as the streamable subset demands.
constexpr u32 subset_bits(u32 bits) { return bits <= 8 ? 8 : (bits + 3) / 4 * 4; }

// RFC 9639, section 8.
struct MetadataBlock {
  enum Type : u8 { stream_info, padding, application, seek_table, vorbis_comment, cue_sheet, picture };
  static constexpr size_t max_bytes = (1 << 24) - 1;

  Type type;
  Bytes body;
};

struct Metadata {
  std::vector<std::string> tags{};  // NAME=value, in UTF-8
  std::vector<MetadataBlock> blocks{};
};

inline Bytes big_endian(u64 value, size_t size) {
  Bytes bytes(size, 0);
  for (size_t i = size; i-- > 0; value >>= 8) bytes[i] = char(value);
  return bytes;
}

inline Bytes little_endian(u64 value, size_t size) {
  const Bytes bytes = big_endian(value, size);
  return {bytes.rbegin(), bytes.rend()};
}

inline u64 from_big_endian(std::string_view bytes) {
  u64 value = 0;
  for (const char byte : bytes) value = value << 8 | u8(byte);
  return value;
}

inline u64 from_little_endian(std::string_view bytes) { return from_big_endian(Bytes(bytes.rbegin(), bytes.rend())); }

}  // namespace quern_flac
