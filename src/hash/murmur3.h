// MurmurHash3, in its x86 form of 32 bits.
#pragma once

#include <bit>

#include "base/types.h"

namespace quern::hash {

struct Murmur3 {
  static constexpr const char* name = "murmur3";
  static constexpr size_t unit_bytes = 4;
  static constexpr bool is_seeded = true;

  template <class W>
  static W scramble(W word) {
    using std::rotl;
    return rotl(word * 0xcc9e2d51, 15) * 0x1b873593;
  }

  template <class W>
  static W start(W seed) {
    return seed;
  }

  template <class W>
  static W step(W state, W word) {
    using std::rotl;
    return rotl(state ^ scramble(word), 13) * 5 + 0xe6546b64;
  }

  template <class W>
  static W finish(W state, W tail, W length) {
    state = state ^ scramble(tail) ^ length;
    state = (state ^ state >> 16) * 0x85ebca6b;
    state = (state ^ state >> 13) * 0xc2b2ae35;
    return state ^ state >> 16;
  }
};

}  // namespace quern::hash
