// Java's String.hashCode, which reads UTF-16.
#pragma once

#include "base/types.h"

namespace quern::hash {

struct Java {
  static constexpr const char* name = "java";
  static constexpr size_t unit_bytes = 2;
  static constexpr bool is_seeded = false;
  static constexpr u32 default_start = 0;

  template <class W>
  static W start(W zero) {
    return zero;
  }

  template <class W>
  static W step(W state, W unit) {
    return state * 31 + unit;
  }

  template <class W>
  static W finish(W state, W /*tail*/, W /*length*/) {
    return state;
  }
};

}  // namespace quern::hash
