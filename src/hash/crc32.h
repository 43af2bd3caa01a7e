// The CRC of zip and Ethernet. The seed is the CRC of what came before.
#pragma once

#include "graph/word.h"

namespace quern {

struct Crc32 {
  static constexpr const char* name = "crc32";
  static constexpr size_t unit_bytes = 1;
  static constexpr bool is_seeded = true;

  static Word start(Word seed) { return ~seed; }

  // Only shifts, masks and XORs, so that the passes can see that it is linear.
  template <class W>
  static W step(W state, W byte) {
    state = state ^ byte;
    for (int bit = 0; bit < 8; ++bit) state = (state >> 1) ^ (shift_signed(state << 31, 31) & 0xedb88320);
    return state;
  }

  static Word finish(Word state, Word /*tail*/, Word /*length*/) { return ~state; }
};

}  // namespace quern
