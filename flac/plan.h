// How far the search goes, within the streamable subset (RFC 9639, section 7).
#pragma once

#include "flac/audio.h"

namespace quern_flac {

struct Plan {
  Plan(const Format& audio, bool best)
      : format(audio),
        is_best(best),
        max_order(audio.rate <= 48000 ? 12 : 32),
        min_block(!best                 ? 4096
                  : audio.rate <= 48000 ? 256
                                        : 1024),
        max_block(!best                 ? 4096
                  : audio.rate <= 48000 ? 4608
                                        : 16384) {}

  bool operator==(const Plan&) const = default;

  Format format;
  bool is_best;  // blocks then vary in size
  u32 max_order;
  u32 min_block, max_block;  // all blocks but the last are multiples of the first
};

}  // namespace quern_flac
