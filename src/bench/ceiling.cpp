#include "bench/ceiling.h"

namespace quern::bench {

// Since Volta, a multiprocessor starts four warps' instructions a clock. Up to Hopper, its logic pipe takes half that.
std::optional<Ceiling> ceiling_of(Instructions each, const gpu::CardLimits& card) {
  if (card.capability < 70 || each.all == 0) return std::nullopt;
  const double clocks = card.multiprocessors * card.hertz;
  if (card.capability <= 90 && 2 * each.logic > each.all) return Ceiling{64 * clocks / each.logic, "logic pipe"};
  return Ceiling{128 * clocks / each.all, "issue"};
}

std::optional<Ceiling> ceiling_of_traffic(u64 traffic, u64 data_bytes, const gpu::CardLimits& card) {
  if (data_bytes <= card.cache_bytes || card.bytes_a_second == 0) return std::nullopt;
  return Ceiling{card.bytes_a_second / double(traffic), "memory"};
}

}  // namespace quern::bench
