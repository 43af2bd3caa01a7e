// The chance of a symbol in a context, by Kneser and Ney's smoothing: what a narrow context has seldom seen falls back
// on wider ones, and those count only what was new to the narrower. Symbols and contexts are known by their keys.
#pragma once

#include <span>

#include "guess/counts.h"

namespace quern::guess {

class Backoff {
 public:
  static constexpr size_t max_contexts = 8;

  // Contexts go from the narrowest to the widest. Gives the number of them in which the symbol was new.
  size_t add(std::span<const u64> contexts, u64 symbol);
  // `base` is its chance when nothing is known.
  double chance(std::span<const u64> contexts, u64 symbol, double base) const {
    return trace(contexts, symbol, base).chances[0];
  }

  struct Trace {
    std::array<double, max_contexts> chances;  // by each context and the wider ones
    size_t narrowest;                          // that has been seen
    u32 seen;                                  // how often
  };
  Trace trace(std::span<const u64> contexts, u64 symbol, double base) const;

 private:
  // Most contexts are seen once, and their entry is then their one symbol. Any other's is its count, and it has more
  // entries for each symbol, and for the number of those.
  CountTable entries_;
  std::array<Discount, max_contexts> discounts_;
};

}  // namespace quern::guess
