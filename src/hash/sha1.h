// SHA-1, as FIPS 180-4 section 6.1 gives it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "base/types.h"

namespace quern::hash {

struct Sha1 {
  static constexpr const char* name = "sha1";
  static constexpr size_t digest_bytes = 20;
  static constexpr std::endian byte_order = std::endian::big;
  static constexpr std::array<u32, 5> initial = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
  static constexpr std::array<u32, 4> k = {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};

  template <class W>
  static W f(size_t t, W x, W y, W z) {
    if (t < 20) return (x & y) ^ (~x & z);
    if (t >= 40 && t < 60) return (x & y) ^ (x & z) ^ (y & z);
    return x ^ y ^ z;
  }

  template <class W>
  static void compress(std::array<W, 5>& state, const std::array<W, 16>& block) {
    using std::rotl;
    std::array<W, 80> w{};
    std::ranges::copy(block, w.begin());
    for (size_t t = 16; t < 80; ++t) w[t] = rotl(w[t - 3] ^ w[t - 8] ^ w[t - 14] ^ w[t - 16], 1);

    std::array<W, 5> v = state;
    for (size_t t = 0; t < 80; ++t) {
      const auto [a, b, c, d, e] = v;
      v = {rotl(a, 5) + f(t, b, c, d) + e + k[t / 20] + w[t], a, rotl(b, 30), c, d};
    }
    for (size_t i = 0; i < 5; ++i) state[i] = state[i] + v[i];
  }
};

}  // namespace quern::hash
