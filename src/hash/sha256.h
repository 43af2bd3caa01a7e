// SHA-256 and SHA-224, as FIPS 180-4 sections 6.2 and 6.3 give them.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "base/types.h"

namespace quern::hash {

struct Sha256 {
  static constexpr const char* name = "sha256";
  static constexpr size_t digest_bytes = 32;
  static constexpr std::endian byte_order = std::endian::big;
  static constexpr std::array<u32, 8> initial = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                                 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
  static constexpr std::array<u32, 64> k = {
      0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
      0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
      0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
      0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
      0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
      0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
      0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
      0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

  template <class W>
  static void compress(std::array<W, 8>& state, const std::array<W, 16>& block) {
    using std::rotr;
    const auto ch = [](W x, W y, W z) { return (x & y) ^ (~x & z); };
    const auto maj = [](W x, W y, W z) { return (x & y) ^ (x & z) ^ (y & z); };
    const auto sum0 = [](W x) { return rotr(x, 2) ^ rotr(x, 13) ^ rotr(x, 22); };
    const auto sum1 = [](W x) { return rotr(x, 6) ^ rotr(x, 11) ^ rotr(x, 25); };
    const auto sigma0 = [](W x) { return rotr(x, 7) ^ rotr(x, 18) ^ (x >> 3); };
    const auto sigma1 = [](W x) { return rotr(x, 17) ^ rotr(x, 19) ^ (x >> 10); };

    std::array<W, 64> w{};
    std::ranges::copy(block, w.begin());
    for (size_t t = 16; t < 64; ++t) w[t] = sigma1(w[t - 2]) + w[t - 7] + sigma0(w[t - 15]) + w[t - 16];

    std::array<W, 8> v = state;
    for (size_t t = 0; t < 64; ++t) {
      const auto [a, b, c, d, e, f, g, h] = v;
      const W t1 = h + sum1(e) + ch(e, f, g) + k[t] + w[t];
      const W t2 = sum0(a) + maj(a, b, c);
      v = {t1 + t2, a, b, c, d + t1, e, f, g};
    }
    for (size_t i = 0; i < 8; ++i) state[i] = state[i] + v[i];
  }
};

struct Sha224 : Sha256 {
  static constexpr const char* name = "sha224";
  static constexpr size_t digest_bytes = 28;
  static constexpr std::array<u32, 8> initial = {0xc1059ed8, 0x367cd507, 0x3070dd17, 0xf70e5939,
                                                 0xffc00b31, 0x68581511, 0x64f98fa7, 0xbefa4fa4};
};

}  // namespace quern::hash
