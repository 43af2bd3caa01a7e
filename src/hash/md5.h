// MD5, as RFC 1321 section 3 gives it.
#pragma once

#include <array>
#include <bit>
#include <cmath>

#include "base/types.h"

namespace quern::hash {

struct Md5 {
  static constexpr const char* name = "md5";
  static constexpr size_t digest_bytes = 16;
  static constexpr std::endian byte_order = std::endian::little;
  static constexpr std::array<u32, 4> initial = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};

  // The RFC's table T, counted from 0.
  static u32 sine(size_t i) { return u32(4294967296.0 * std::abs(std::sin(double(i + 1)))); }

  template <class W>
  static W auxiliary(size_t round, W x, W y, W z) {
    switch (round) {
      case 0: return (x & y) | (~x & z);
      case 1: return (x & z) | (y & ~z);
      case 2: return x ^ y ^ z;
      default: return y ^ (x | ~z);
    }
  }

  template <class W>
  static void compress(std::array<W, 4>& state, const std::array<W, 16>& x) {
    using std::rotl;
    constexpr std::array<int, 16> shifts = {7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
    constexpr std::array<size_t, 4> first_word = {0, 1, 5, 0}, word_step = {1, 5, 3, 7};
    std::array<W, 4> v = state;
    for (size_t i = 0; i < 64; ++i) {
      const auto [a, b, c, d] = v;
      const size_t round = i / 16, k = (first_word[round] + word_step[round] * i) % 16;
      v = {d, b + rotl(a + auxiliary(round, b, c, d) + x[k] + sine(i), shifts[4 * round + i % 4]), b, c};
    }
    for (size_t i = 0; i < 4; ++i) state[i] = state[i] + v[i];
  }
};

}  // namespace quern::hash
