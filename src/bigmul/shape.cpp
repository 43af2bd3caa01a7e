#include "bigmul/shape.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>

#include "base/error.h"

namespace quern::bigmul {
namespace {

constexpr std::array<u32, 11> stage_radices = {16, 15, 12, 10, 9, 8, 6, 5, 4, 3, 2};
constexpr u32 max_points_a_thread = 20, max_depth = 64, longest_line = 4096;

// Lengths are these factors times powers of two. At 2^22 words, so many bits a word gave a round-off of about 0.28 in a
// thousand squarings on an H100. Each halving of the length gives 0.29 bits more, and below 2^19 what is listed.
struct LengthFactor {
  u32 factor;
  double bits, gain_when_short = 0.29;
};
constexpr std::array<LengthFactor, 8> families = {{{32, 18.32},
                                                   {36, 18.495, 0.27},
                                                   {40, 18.32},
                                                   {45, 18.49, 0.28},
                                                   {48, 18.41},
                                                   {50, 18.34},
                                                   {54, 18.51, 0.255},
                                                   {60, 18.39}}};

u32 odd_part(u32 number) { return number >> std::countr_zero(number); }

// All ways to make `length` of 2 to 4 stages.
std::vector<std::vector<u32>> factorings(u32 length, size_t stages_before = 0) {
  std::vector<std::vector<u32>> all;
  if (length == 1 && stages_before >= 2) all.emplace_back();
  for (const u32 radix : stage_radices) {
    if (length % radix != 0 || stages_before == 4) continue;
    for (std::vector<u32>& rest : factorings(length / radix, stages_before + 1)) {
      rest.push_back(radix);
      all.push_back(std::move(rest));
    }
  }
  return all;
}

struct RatedPass {
  Pass pass;
  double microseconds;
};

// Rates the passes of one direction by a rough model of an H100. Timing decides among the best few.
class PassChooser {
 public:
  PassChooser(bool is_columns, u32 points, const gpu::GpuLimits& limits, const gpu::DeviceInfo& device)
      : is_columns_(is_columns), points_(points), limits_(limits), units_(device.is_gpu ? device.compute_units : 1) {}

  std::vector<RatedPass> best_of_each_length() const {
    std::vector<RatedPass> best;
    for (u32 length = 4; length <= longest_line; length += 2) {
      if (points_ % length != 0) continue;
      std::vector<RatedPass> rated;
      for (const std::vector<u32>& radices : factorings(length)) rate(radices, rated);
      if (!rated.empty()) best.push_back(std::ranges::min(rated, {}, &RatedPass::microseconds));
    }
    return best;
  }

 private:
  // At the centre of a pass a thread holds both lines.
  u32 points_a_thread(const Pass& pass, size_t stage) const {
    return pass.radices[stage] * (stage == (is_columns_ ? 0 : pass.radices.size() - 1) ? 2 : 1);
  }

  void rate(const std::vector<u32>& radices, std::vector<RatedPass>& rated) const {
    Pass pass{.radices = radices};
    const u32 bytes = 16 * pass.tile_points(), length = pass.length();
    const u32 outer_butterflies = length / (is_columns_ ? radices.back() : radices[0]);
    if (bytes > limits_.max_shared_bytes || outer_butterflies % 2 != 0 ||
        points_a_thread(pass, is_columns_ ? 0 : radices.size() - 1) > max_points_a_thread)
      return;
    for (size_t stage = 0; stage < radices.size(); ++stage) {
      pass.threads =
          std::min({round_up(2 * length / points_a_thread(pass, stage), 32u), limits_.threads_per_block, 512u});
      // A thread needs 128 registers, and a compute unit has 65,536.
      pass.resident = std::clamp(512 / pass.threads, 1u, (227u << 10) / (bytes + 1024));
      rated.push_back({pass, estimate(pass)});
    }
  }

  double estimate(const Pass& pass) const {
    const u32 blocks = divide_up(points_ / pass.length() / 2 + 1, units_);  // on one compute unit
    double throughput = 0, latency = 0;
    for (size_t stage = 0; stage < pass.radices.size(); ++stage) {
      const u32 radix = pass.radices[stage], held = points_a_thread(pass, stage), items = 2 * pass.length() / held;
      const double item = 0.028 * held * (1 + 0.25 * std::log2(radix) + (radix % 5 == 0 ? 0.1 : 0));
      throughput += item * blocks * divide_up(items, 32u) / 4;
      latency += item * divide_up(items, pass.threads) + 0.5;
    }
    // A first radix that is no multiple of 4 has bank conflicts.
    const double waves = divide_up(blocks, pass.resident);
    return (throughput + waves * (1 + latency)) * (pass.radices[0] % 4 == 0 ? 1 : 1.1);
  }

  bool is_columns_;
  u32 points_;
  gpu::GpuLimits limits_;
  u32 units_;
};

// Once a residue outgrows the cache, longer pieces and prefetching gain about 5% on an H100.
void fit_to_memory(Shape& shape, const gpu::DeviceInfo& device) {
  if (shape.words() < 1 << 22) return;
  const u32 widest = shape.depth == 1 ? 2 : 4;
  shape.group = std::gcd(widest, shape.width() / shape.rows.radices[0] / 2);
  for (Pass* pass : {&shape.columns, &shape.rows}) pass->ahead = pass->resident * device.compute_units;
}

}  // namespace

u32 Pass::length() const { return std::accumulate(radices.begin(), radices.end(), 1u, std::multiplies()); }
u32 Pass::max_radix() const { return std::ranges::max(radices); }

std::string Shape::name() const {
  return fmt::format("{}{}:{}:{}", planes == 1 ? "" : fmt::format("{}x", planes), fmt::join(columns.radices, "x"),
                     depth, fmt::join(rows.radices, "x"));
}

const std::vector<u32>& transform_lengths() {
  static const std::vector<u32> lengths = [] {
    std::vector<u32> all;
    for (u32 scale = 16; scale <= 1 << 20; scale *= 2)
      for (const LengthFactor& family : families)
        if (family.factor * scale >= 960) all.push_back(family.factor * scale);
    return all;
  }();
  return lengths;
}

u32 largest_exponent_for(u32 length) {
  const auto* family =
      std::ranges::find(families, odd_part(length), [](const LengthFactor& one) { return odd_part(one.factor); });
  require(family != families.end(), "there is no transform of this length");
  const double halvings = 22 - std::log2(length), when_short = std::max(halvings - 3, 0.0);
  return u32(length * (family->bits + 0.29 * (halvings - when_short) + family->gain_when_short * when_short));
}

u32 min_exponent_for(u32 length) { return 13 * length; }

std::optional<u32> length_for(u32 exponent, u32 min_length) {
  for (const u32 length : transform_lengths())
    if (length >= min_length && exponent >= min_exponent_for(length) && exponent <= largest_exponent_for(length))
      return length;
  return std::nullopt;
}

std::vector<Shape> shapes_for(u32 length, const gpu::GpuLimits& limits, const gpu::DeviceInfo& device) {
  const u32 points = length / 2;
  const std::vector<RatedPass> row_passes = PassChooser(false, points, limits, device).best_of_each_length();
  std::multimap<double, Shape> rated;
  for (const RatedPass& columns : PassChooser(true, points, limits, device).best_of_each_length())
    for (const RatedPass& rows : row_passes) {
      Shape shape{columns.pass, rows.pass, points / columns.pass.length() / rows.pass.length()};
      if (shape.words() != length || shape.depth > max_depth) continue;
      fit_to_memory(shape, device);
      // Beyond a depth of 32, registers spill.
      const double middle = shape.depth == 1 ? 0 : 4 + 0.003 * points / (device.is_gpu ? device.compute_units : 1);
      rated.emplace(
          columns.microseconds + rows.microseconds + middle * (shape.depth > 32 ? 3 : 1 + shape.depth / 200.0), shape);
    }
  std::vector<Shape> shapes;
  for (const auto& [microseconds, shape] : rated)
    if (shapes.size() < (device.is_gpu ? 4 : 1) && microseconds < 1.2 * rated.begin()->first) shapes.push_back(shape);
  return shapes;
}

}  // namespace quern::bigmul
