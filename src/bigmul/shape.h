// How long a transform is, and how it is cut into passes and stages.
#pragma once

#include <optional>

#include "gpu/gpu.h"

namespace quern::bigmul {

// A pass whose blocks each transform two lines in shared memory.
struct Pass {
  std::vector<u32> radices{};  // of its 2 to 4 stages
  u32 threads = 0;
  u32 resident = 1;  // blocks on a compute unit that its registers must allow
  u32 ahead = 0;     // a block prefetches for the one that is this many later, if any

  u32 length() const;
  u32 max_radix() const;
  // Its shared memory, in points: the distance between values of the first digit, that between the lines, and all.
  u32 pitch() const { return length() / radices[0] | 1; }
  u32 line_pitch() const { return (pitch() * radices[0] + 3) / 8 * 8 + 4; }
  u32 tile_points() const { return 2 * line_pitch() + 4 * max_radix() + 1; }
};

// The words, two to a complex point, are a matrix of `height` rows, each of `depth` times `width` points.
struct Shape {
  Pass columns{}, rows{};
  u32 depth = 1;   // above 1, it takes two more passes
  u32 group = 1;   // pairs of columns that are neighbours in memory
  u32 planes = 1;  // of such matrices: the integer transform takes the odd factor of its length apart like this

  u32 height() const { return columns.length(); }
  u32 width() const { return rows.length(); }
  u32 words() const { return 2 * planes * height() * depth * width(); }
  std::string name() const;
};

// Below this, GMP squares in about the time that two kernels take to start.
constexpr u32 min_transformed_exponent = 20'000;
constexpr u32 largest_exponent = 1'000'000'000;

// The rest is for the transform in double precision. All its lengths in words, from the shortest.
const std::vector<u32>& transform_lengths();

// Above the largest, round-off is too great. Below the least, carries reach too far.
u32 largest_exponent_for(u32 length);
u32 min_exponent_for(u32 length);

// The shortest of at least `min_length` words that suits the exponent.
std::optional<u32> length_for(u32 exponent, u32 min_length = 0);

// The shapes that are worth timing on such a card, the likeliest first. There are none if it is too small.
std::vector<Shape> shapes_for(u32 length, const gpu::GpuLimits& limits, const gpu::DeviceInfo& device);

}  // namespace quern::bigmul
