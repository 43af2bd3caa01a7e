// Numbers by key, for tens of millions of keys in 10 to 15 bytes each. Only 40 bits of a key are kept, so about one
// lookup in 100,000 finds another key's number in such a table. Statistics can bear that.
#pragma once

#include <array>
#include <string_view>
#include <utility>
#include <vector>

#include "base/types.h"

namespace quern {

// Keys are the same on every machine, so what is worked out from them is too.
constexpr u64 mixed(u64 first, u64 second) {
  const u64 product = (first * 0x9e3779b97f4a7c15 + second + 1) * 0xd6e8feb86659fd93;
  return product ^ product >> 32;
}

constexpr u64 key_of(std::string_view text, bool ignores_case = false) {
  u64 hash = 0;
  for (const char byte : text)
    hash = (hash + (ignores_case && u8(byte - 'A') < 26 ? u8(byte) + 32u : u8(byte)) + 1) * 0x100000001b3;
  return mixed(hash, text.size());
}

class CountTable {
 public:
  // 0 for a key that it lacks.
  u32 at(u64 key) const {
    const Shard& shard = shards_[key >> 56];
    return shard.slots.empty() ? 0 : shard.slots[place_in(shard, print_of(key))].number;
  }

  // The reference lasts until the next call.
  u32& operator[](u64 key) {
    Shard& shard = shards_[key >> 56];
    if (5 * shard.used >= 4 * shard.slots.size())
      for (const Slot& slot : std::exchange(shard.slots, std::vector<Slot>(shard.slots.size() * 7 / 5 + 8)))
        if (slot.print != 0) shard.slots[place_in(shard, slot.print)] = slot;
    Slot& slot = shard.slots[place_in(shard, print_of(key))];
    shard.used += size_t(slot.print == 0);
    slot.print = print_of(key);
    return slot.number;
  }

 private:
  struct Slot {
    u32 print = 0, number = 0;
  };
  // Each grows by itself, so that the table is never in memory twice.
  struct Shard {
    std::vector<Slot> slots;
    size_t used = 0;
  };

  static u32 print_of(u64 key) { return u32(key) + u32(u32(key) == 0); }
  static size_t place_in(const Shard& shard, u32 print) {
    size_t at = print * shard.slots.size() >> 32;
    while (shard.slots[at].print != 0 && shard.slots[at].print != print) at = at + 1 == shard.slots.size() ? 0 : at + 1;
    return at;
  }

  std::array<Shard, 256> shards_;
};

}  // namespace quern
