// Keccak-f[1600], as FIPS 202 section 3 gives it, and the sponges on it. Lane (x, y) is at x + 5y.
#pragma once

#include <array>
#include <bit>
#include <utility>

#include "base/types.h"

namespace quern::hash {

struct Keccak {
  template <class W>
  static void permute(std::array<W, 25>& a) {
    using std::rotl;
    unsigned shift_register = 1;
    for (size_t round = 0; round < 24; ++round) {
      std::array<W, 5> c;  // theta
      for (size_t x = 0; x < 5; ++x) c[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
      for (size_t i = 0; i < 25; ++i) a[i] = a[i] ^ c[(i + 4) % 5] ^ rotl(c[(i + 1) % 5], 1);

      std::array<W, 25> b = a;  // rho and pi
      for (size_t t = 0, x = 1, y = 0; t < 24; ++t) {
        const W lane = rotl(a[x + 5 * y], int((t + 1) * (t + 2) / 2 % 64));
        x = std::exchange(y, (2 * x + 3 * y) % 5);
        b[x + 5 * y] = lane;
      }

      for (size_t i = 0; i < 25; ++i)  // chi
        a[i] = b[i] ^ (~b[i - i % 5 + (i + 1) % 5] & b[i - i % 5 + (i + 2) % 5]);

      u64 round_constant = 0;  // iota
      for (unsigned j = 0; j < 7; ++j) {
        round_constant |= u64(shift_register & 1) << ((1u << j) - 1);
        shift_register = (shift_register << 1) ^ (shift_register >> 7) * 0x171;
      }
      a[0] = a[0] ^ round_constant;
    }
  }
};

template <size_t Bits>
struct Sha3 : Keccak {
  static constexpr const char* name = Bits == 224   ? "sha3-224"
                                      : Bits == 256 ? "sha3-256"
                                      : Bits == 384 ? "sha3-384"
                                                    : "sha3-512";
  static constexpr size_t digest_bytes = Bits / 8;
  static constexpr u8 marker = 0x06;
};

// As submitted, before the standard added two bits to the padding.
template <size_t Bits>
struct OldKeccak : Keccak {
  static constexpr const char* name = Bits == 224   ? "keccak-224"
                                      : Bits == 256 ? "keccak-256"
                                      : Bits == 384 ? "keccak-384"
                                                    : "keccak-512";
  static constexpr size_t digest_bytes = Bits / 8;
  static constexpr u8 marker = 0x01;
};

}  // namespace quern::hash
