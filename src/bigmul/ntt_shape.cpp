#include "bigmul/ntt_shape.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "bigmul/ntt_source.h"

namespace quern::bigmul {
namespace {

constexpr u32 max_integer_depth = 16;

// By the logarithm of the length. A column's first stage has no twiddles, and a row's last holds two lines.
const std::map<int, std::vector<u32>> column_radices = {
    {2, {2, 2}},    {3, {4, 2}},    {4, {4, 4}},        {5, {8, 4}},        {6, {8, 8}},       {7, {8, 4, 4}},
    {8, {8, 8, 4}}, {9, {8, 8, 8}}, {10, {8, 8, 4, 4}}, {11, {8, 8, 8, 4}}, {12, {8, 8, 8, 8}}};
const std::map<int, std::vector<u32>> row_radices = {{3, {4, 2}},       {4, {4, 4}},        {5, {8, 4}},
                                                     {6, {8, 4, 2}},    {7, {8, 4, 4}},     {8, {8, 8, 4}},
                                                     {9, {8, 8, 4, 2}}, {10, {8, 8, 4, 4}}, {11, {8, 8, 8, 4}}};

// Costs are in stages of radix 8, and were fitted on an H100. Timing decides among the best few shapes.
constexpr double cost_of_products = 0.9, cost_of_carries = 1.4, cost_of_depth = 3.6;

double cost_of_stages(const Pass& pass) {
  double cost = 0;
  for (const u32 radix : pass.radices) cost += radix == 8 ? 1 : radix == 4 ? 0.8 : 0.55;
  return cost;
}

class IntegerShapeChooser {
 public:
  IntegerShapeChooser(u32 length, const gpu::GpuLimits& limits, const gpu::DeviceInfo& device)
      : length_(length),
        planes_(length >> std::countr_zero(length)),
        limits_(limits),
        units_(device.is_gpu ? device.compute_units : 1) {}

  std::multimap<double, Shape> rate_all(u32 max_depth) const {
    std::multimap<double, Shape> rated;
    const int bits = std::countr_zero(length_) - 1;
    for (const auto& [height_bits, columns] : column_radices)
      for (const auto& [width_bits, rows] : row_radices) {
        const int depth_bits = bits - height_bits - width_bits;
        if (depth_bits < 0 || 1u << depth_bits > max_depth) continue;
        Shape shape{{columns}, {rows}, 1u << depth_bits, length_ < 1 << 20 ? 1u : 2u, planes_};
        if (shape.width() / rows[0] >= 2 * shape.group && fit(shape)) rated.emplace(estimate(shape), shape);
      }
    return rated;
  }

 private:
  // A compute unit has about 1 KiB more than a block may take, and each block needs that much besides.
  u32 room_for(Direction direction, const Pass& pass) const {
    const u32 bytes = integer_tile_bytes(direction, pass, planes_);
    return bytes > limits_.max_shared_bytes ? 0 : std::min((limits_.max_shared_bytes + 1024) / (bytes + 1024), 16u);
  }

  u32 blocks_a_unit(Step step, const Shape& shape) const {
    return divide_up(blocks_of(step, shape, limits_, false), units_);
  }

  // A compute unit has 65,536 registers. A thread needs 80, and more spare it spills on some architectures; so only
  // cards with much shared memory take 768 threads.
  bool fit(Shape& shape) const {
    Pass &columns = shape.columns, &rows = shape.rows;
    const u32 column_room = room_for(Direction::columns, columns), row_room = room_for(Direction::rows, rows);
    if (column_room == 0 || row_room == 0) return false;
    const bool is_large = length_ >= 1 << 21;
    const u32 most = std::min(limits_.threads_per_block, 512u);
    const u32 unit_threads = limits_.max_shared_bytes > 128 << 10 ? 768 : 512,
              row_threads = is_large ? unit_threads : 512;

    // Enough for a stage of radix 8 and for that across seven planes, or twice that in a block that is alone.
    const u32 butterflies = divide_up((planes_ == 7 ? 8 : planes_) * shape.height(), 4u);
    const bool is_alone = std::min(blocks_a_unit(Step::load, shape), column_room) == 1;
    columns.threads = std::min(round_up(butterflies * (is_alone ? 2 : 1), 32u), most);
    columns.resident = std::clamp(unit_threads / columns.threads, 1u, column_room);

    const u32 at_once = std::min(row_room, 2 * blocks_a_unit(Step::square, shape));
    rows.threads =
        std::clamp(std::min(std::bit_floor(row_threads / at_once), shape.width() / 4), std::min(32u, most), most);
    rows.resident = std::min(row_threads / rows.threads, row_room);
    if (is_large)
      for (Pass* pass : {&columns, &rows}) pass->ahead = pass->resident * units_;
    return true;
  }

  // A compute unit is slower with few threads, and with one block, whose barriers then stop it all.
  static double time_of(const Pass& pass, u32 blocks, double work_of_a_block) {
    const u32 at_once = std::min(blocks, pass.resident);
    return blocks * work_of_a_block * std::max(384.0 / (at_once * pass.threads), 1.0) *
           (1 + 0.25 / (at_once * at_once));
  }

  double estimate(const Shape& shape) const {
    const double columns = cost_of_stages(shape.columns) - 0.55 + 0.3 * std::log2(planes_) + cost_of_carries;
    const double rows = cost_of_stages(shape.rows) + cost_of_products;
    const u32 row_blocks = divide_up(2 * blocks_of(Step::square, shape, limits_, false), units_);
    return time_of(shape.columns, blocks_a_unit(Step::carry, shape), 2 * planes_ * shape.height() * columns) +
           time_of(shape.rows, row_blocks, shape.width() * rows) +
           (shape.depth == 1 ? 0 : (cost_of_depth + shape.depth / 16.0) * (length_ / 2.0 / units_ + 2000));
  }

  u32 length_, planes_;
  gpu::GpuLimits limits_;
  u32 units_;
};

}  // namespace

// Both fields have roots of order 7 and 9, and none of order 5.
const std::vector<u32>& integer_lengths() {
  static const std::vector<u32> lengths = [] {
    std::vector<u32> all;
    for (u32 scale = 64; scale <= 2 << 20; scale *= 2)
      for (const u32 factor : {8u, 9u, 12u, 14u}) all.push_back(factor * scale);
    return all;
  }();
  return lengths;
}

// A product's words grow with the square of a digit and the root of the length. With so many bits a word, the largest
// in a thousand squarings measures about 0.28 of the fields' range, whatever the length's odd factor.
u32 largest_integer_exponent(u32 length) { return u32(length * (39.26 + 0.26 * (22 - std::log2(length)))); }

std::vector<Shape> integer_shapes(u32 length, const gpu::GpuLimits& limits, const gpu::DeviceInfo& device) {
  const IntegerShapeChooser chooser(length, limits, device);
  std::multimap<double, Shape> rated = chooser.rate_all(1);
  if (rated.empty()) rated = chooser.rate_all(max_integer_depth);
  std::vector<Shape> shapes;
  for (const auto& [cost, shape] : rated)
    if (shapes.size() < (device.is_gpu ? 3 : 1) && cost < 1.25 * rated.begin()->first) shapes.push_back(shape);
  return shapes;
}

}  // namespace quern::bigmul
