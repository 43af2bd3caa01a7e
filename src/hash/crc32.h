// The CRC of zip and Ethernet. The seed is the CRC of what came before.
#pragma once

#include "ir/value.h"

namespace quern::hash {

using ir::Value;

struct Crc32 {
  static constexpr const char* name = "crc32";
  static constexpr size_t unit_bytes = 1;
  static constexpr bool is_seeded = true;

  static Value start(Value seed) { return ~seed; }

  // Only shifts, masks and XORs, so that the passes can see that it is linear.
  template <class W>
  static W step(W state, W byte) {
    state = state ^ byte;
    for (int bit = 0; bit < 8; ++bit) state = (state >> 1) ^ (shift_signed(state << 31, 31) & 0xedb88320);
    return state;
  }

  static Value finish(Value state, Value /*tail*/, Value /*length*/) { return ~state; }
};

}  // namespace quern::hash
