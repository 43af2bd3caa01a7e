#include "prime/shape.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace quern {
namespace {

constexpr std::array<u32, 11> stage_radices = {16, 8, 12, 15, 10, 4, 6, 9, 5, 3, 2};

// A guess at a stage's time a point, in the time of an exchange through shared memory.
double stage_cost(u32 radix, u32 items, u32 threads) {
  const double busy = double(items) / round_up(items, threads);
  return (1 + 0.25 * std::log2(radix) + (radix % 3 == 0 ? 0.05 : 0) + (radix % 5 == 0 ? 0.1 : 0)) / std::sqrt(busy);
}

struct Rated {
  Pass pass;
  double cost;
};

// In the stage at its centre, the first for columns and the last for rows, a thread holds both lines.
std::optional<Rated> rate(std::vector<u32> radices, bool is_columns, u32 most_radix, const GpuLimits& limits) {
  Pass pass{.radices = std::move(radices)};
  const size_t centre = is_columns ? 0 : pass.radices.size() - 1;
  const auto points_of = [&](size_t stage) { return pass.radices[stage] * (stage == centre ? 2 : 1); };
  if (points_of(centre) > most_radix + most_radix / 4 || pass.most_radix() > most_radix ||
      16 * pass.tile_points() > limits.most_shared_bytes || (!is_columns && pass.length() / pass.radices[0] % 2 != 0))
    return std::nullopt;
  std::optional<Rated> best;
  for (size_t stage = 0; stage < pass.radices.size(); ++stage) {
    pass.threads = std::min(round_up(2 * pass.length() / points_of(stage), 32u), std::min(limits.threads_per_block, 512u));
    // Odd radices at the ends spoil the pattern of banks and of units in memory.
    double cost = (pass.radices[0] % 4 == 0 ? 0 : 0.4) + (is_columns && pass.radices.back() % 2 != 0 ? 0.2 : 0) +
                  (points_of(centre) > most_radix ? 0.3 : 0) + (pass.threads > 256 ? 0.3 : 0);
    for (size_t s = 0; s < pass.radices.size(); ++s)
      cost += stage_cost(pass.radices[s], 2 * pass.length() / points_of(s), pass.threads);
    if (!best || cost < best->cost) best = {pass, cost};
  }
  return best;
}

std::optional<Rated> best_pass(u32 length, bool is_columns, u32 most_radix, const GpuLimits& limits,
                               const std::vector<u32>& so_far = {}) {
  if (length == 1) return so_far.size() < 2 ? std::nullopt : rate(so_far, is_columns, most_radix, limits);
  std::optional<Rated> best;
  for (const u32 radix : stage_radices) {
    if (length % radix != 0 || so_far.size() == 4) continue;
    std::vector<u32> radices = so_far;
    radices.push_back(radix);
    const std::optional<Rated> rated = best_pass(length / radix, is_columns, most_radix, limits, radices);
    if (rated && (!best || rated->cost < best->cost - 1e-9)) best = rated;
  }
  return best;
}

}  // namespace

u32 Pass::length() const { return std::accumulate(radices.begin(), radices.end(), 1u, std::multiplies()); }
u32 Pass::most_radix() const { return std::ranges::max(radices); }

std::string Shape::name() const {
  return fmt::format("{}:{}:{}", fmt::join(columns.radices, "x"), depth, fmt::join(rows.radices, "x"));
}

const std::vector<u32>& transform_lengths() {
  static const std::vector<u32> lengths = [] {
    std::vector<u32> all;
    for (u32 scale = 16; scale <= 1 << 20; scale *= 2)
      for (const u32 factor : {32u, 36u, 40u, 45u, 48u, 50u, 54u, 60u})
        if (factor * scale >= 864) all.push_back(factor * scale);
    return all;
  }();
  return lengths;
}

u32 largest_exponent_for(u32 length) { return u32(length * (24.4 - 0.27 * std::log2(length))); }
u32 least_exponent_for(u32 length) { return 13 * length; }

std::optional<u32> length_for(u32 exponent, u32 least_length) {
  for (const u32 length : transform_lengths())
    if (length >= least_length && exponent >= least_exponent_for(length) && exponent <= largest_exponent_for(length))
      return length;
  return std::nullopt;
}

std::vector<Shape> shapes_for(u32 length, const GpuLimits& limits, const DeviceInfo& device) {
  std::vector<std::pair<double, Shape>> rated;
  const u32 points = length / 2;
  for (const u32 most_radix : {16u}) {
    std::vector<Rated> columns, rows;
    for (u32 line = 4; line <= 4096; line += 2) {
      if (points % line != 0) continue;
      if (const auto pass = best_pass(line, true, most_radix, limits)) columns.push_back(*pass);
      if (const auto pass = best_pass(line, false, most_radix, limits)) rows.push_back(*pass);
    }
    for (const Rated& column : columns)
      for (const Rated& row : rows) {
        Shape shape{column.pass, row.pass, points / column.pass.length() / row.pass.length()};
        if (shape.words() != length || shape.depth > 64) continue;
        const double skew = std::abs(std::log2(double(shape.height()) / shape.width()));
        rated.emplace_back(column.cost + row.cost + 0.5 * skew + (shape.depth == 1 ? 0 : 5 + shape.depth / 8.0), shape);
      }
  }
  std::ranges::stable_sort(rated, {}, &std::pair<double, Shape>::first);
  std::vector<Shape> shapes;
  for (auto& [cost, shape] : rated) {
    for (Pass* pass : {&shape.columns, &shape.rows})
      pass->resident = std::clamp(limits.most_shared_bytes / (16 * pass->tile_points() + 1024), 1u, std::max(1u, 512 / pass->threads));
    if (shapes.size() < (device.is_gpu ? 4 : 1)) shapes.push_back(shape);
  }
  return shapes;
}

}  // namespace quern
