#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace quern {

using u8 = std::uint8_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using std::size_t;

// Any bytes at all, as opposed to text.
using Bytes = std::string;
using Words = std::vector<u32>;

template <class T>
constexpr T divide_up(T dividend, T divisor) {
  return dividend / divisor + (dividend % divisor != 0 ? 1 : 0);
}

template <class T>
constexpr T round_up(T value, T multiple) {
  return divide_up(value, multiple) * multiple;
}

// Stored words have the same bytes on every machine.
inline Bytes to_little_endian(const Words& words) {
  Bytes bytes(4 * words.size(), '\0');
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = char(words[i / 4] >> 8 * (i % 4));
  return bytes;
}

inline Words from_little_endian(std::string_view bytes) {
  Words words(divide_up<size_t>(bytes.size(), 4));
  for (size_t i = 0; i < bytes.size(); ++i) words[i / 4] |= u32(u8(bytes[i])) << 8 * (i % 4);
  return words;
}

}  // namespace quern
