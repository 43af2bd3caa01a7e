// The chance of a symbol in a context, by Kneser and Ney's smoothing: what a narrow context has seldom seen falls back
// on wider ones, and those count only what was new to the narrower.
#pragma once

#include <span>
#include <vector>

#include "guess/tally.h"

namespace quern::guess {

// Symbols and contexts are known by 64-bit hashes. These are the same on every machine, so guesses are too.
constexpr u64 mixed(u64 first, u64 second) {
  const u64 product = (first * 0x9e3779b97f4a7c15 + second + 1) * 0xd6e8feb86659fd93;
  return product ^ product >> 32;
}
u64 symbol_of(std::string_view text);

class Backoff {
 public:
  static constexpr size_t max_contexts = 8;

  // Contexts go from the narrowest to the widest. Gives the number of them in which the symbol was new.
  size_t add(std::span<const u64> contexts, u64 symbol);
  // `base` is its chance when nothing is known.
  double chance(std::span<const u64> contexts, u64 symbol, double base) const;

 private:
  struct Slot {
    u64 key = 0;
    u32 count = 0, symbols = 0;
  };

  size_t place_of(u64 key) const;
  Slot& slot_for(u64 key);

  std::vector<Slot> slots_ = std::vector<Slot>(64);  // of contexts, and of symbols in contexts
  size_t used_ = 0;
  std::array<Discount, max_contexts> discounts_;
};

}  // namespace quern::guess
