// The hashes of Fowler, Noll and Vo, with 32 bits.
#pragma once

#include "base/types.h"

namespace quern::hash {

struct Fnv1 {
  static constexpr const char* name = "fnv1-32";
  static constexpr size_t unit_bytes = 1;
  static constexpr bool is_seeded = false;
  static constexpr u32 prime = 0x01000193, default_start = 0x811c9dc5;

  template <class W>
  static W start(W zero) {
    return zero + default_start;
  }

  template <class W>
  static W step(W state, W byte) {
    return (state * prime) ^ byte;
  }

  template <class W>
  static W finish(W state, W /*tail*/, W /*length*/) {
    return state;
  }
};

struct Fnv1a : Fnv1 {
  static constexpr const char* name = "fnv1a-32";

  template <class W>
  static W step(W state, W byte) {
    return (state ^ byte) * prime;
  }
};

}  // namespace quern::hash
