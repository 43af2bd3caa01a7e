// MD4, as RFC 1320 section 3 gives it.
#pragma once

#include <array>
#include <bit>

#include "base/types.h"

namespace quern::hash {

struct Md4 {
  static constexpr const char* name = "md4";
  static constexpr size_t digest_bytes = 16;
  static constexpr std::endian byte_order = std::endian::little;
  static constexpr std::array<u32, 4> initial = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};

  template <class W>
  static W auxiliary(size_t round, W x, W y, W z) {
    switch (round) {
      case 0: return (x & y) | (~x & z);
      case 1: return (x & y) | (x & z) | (y & z);
      default: return x ^ y ^ z;
    }
  }

  template <class W>
  static void compress(std::array<W, 4>& state, const std::array<W, 16>& x) {
    using std::rotl;
    constexpr std::array<int, 12> shifts = {3, 7, 11, 19, 3, 5, 9, 13, 3, 9, 11, 15};
    constexpr std::array<u32, 3> added = {0, 0x5a827999, 0x6ed9eba1};
    constexpr std::array<size_t, 16> last_order = {0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15};
    std::array<W, 4> v = state;
    for (size_t i = 0; i < 48; ++i) {
      const auto [a, b, c, d] = v;
      const size_t round = i / 16, j = i % 16, k = round == 0 ? j : round == 1 ? j % 4 * 4 + j / 4 : last_order[j];
      v = {d, rotl(a + auxiliary(round, b, c, d) + x[k] + added[round], shifts[4 * round + i % 4]), b, c};
    }
    for (size_t i = 0; i < 4; ++i) state[i] = state[i] + v[i];
  }
};

}  // namespace quern::hash
