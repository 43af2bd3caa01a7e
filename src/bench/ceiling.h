// The highest rate that a card allows a kernel.
#pragma once

#include "bench/instructions.h"
#include "gpu/sensors.h"

namespace quern::bench {

struct Ceiling {
  double rate;
  std::string_view limit;
};

// Nothing for a card whose pipes we do not know, or a kernel of which nothing could be counted.
std::optional<Ceiling> ceiling_of(Instructions each, const gpu::CardLimits& card);

// For work that moves `traffic` bytes each time, over data of this size. Nothing if the card's cache can hold that.
std::optional<Ceiling> ceiling_of_traffic(u64 traffic, u64 data_bytes, const gpu::CardLimits& card);

}  // namespace quern::bench
