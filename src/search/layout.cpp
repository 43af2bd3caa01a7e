#include "search/layout.h"

#include <algorithm>

#include "search/cell_prologue.h"

namespace quern::search {

Layout::Layout(const keyspace::PlacedMask& placed, hash::Expression expression)
    : header_(base_column_part),
      place_{placed.first, placed.first + placed.mask.count},
      expression_(std::move(expression)) {}

size_t Layout::length_class(size_t length, std::initializer_list<size_t> classes) {
  return *std::ranges::lower_bound(classes, length);
}

// With s = ceil(log2 d) and m = ceil(2^(31+s) / d), n * m >> (31 + s) is exact for every n below 2^31.
void Layout::put_divisor(Words& header, size_t at, u32 divisor) {
  const auto shift = u32(std::bit_width(divisor - 1));
  header[at + divisor_value] = divisor;
  header[at + divisor_factor] = u32(divide_up<u64>(u64(1) << (31 + shift), divisor));
  header[at + divisor_shift] = shift;
}

Shape Layout::shape_for(const Salts& salts, bool is_exact) const {
  const size_t longest = length_class(salts.length(), {0, 28, hash::longest_salt});
  if (!is_exact) return {{}, {0, longest}, {0, 2 * longest}, salts.size() > 1};
  // Where it is not used it must not count, or each commit's midstate would make another kernel.
  const size_t wide = expression_.widens_salt() ? salts.wide_length() : 0;
  Shape shape{{}, {salts.length(), salts.length()}, {wide, wide}, salts.size() > 1};
  if (!salts.is_one_of_many_lengths() || salts.length() == 0 || expression_.constants() != nullptr) return shape;
  const auto within_a_block = [](size_t length) {
    return Shape::Bounds{std::max<size_t>(length / 64 * 64, 1), length | 63};
  };
  shape.salt = within_a_block(salts.length());
  if (wide != 0) shape.wide_salt = within_a_block(wide);
  return shape;
}

void Layout::fill(device::Launch& launch, const Tile& tile, const Salts& salts) const {
  const device::Rectangle& area = tile.range.area;
  const auto base = std::make_shared<Words>(header_);
  (*base)[base_first_column] = area.first_column;
  put_divisor(*base, base_columns, area.columns);
  (*base)[base_first_salt] = u32(tile.first_salt * salts.words_each());
  (*base)[base_salt_length] = u32(salts.length());
  (*base)[base_wide_salt_length] = u32(salts.wide_length());
  std::ranges::copy(from_little_endian(tile.range.base), std::back_inserter(*base));

  launch.area = {area.first_row, area.rows, 0, area.columns * tile.salts};
  launch.tables[table::parts] = parts_table_;
  launch.tables[table::base] = base;
  launch.tables[table::rules] = rules_table_;
  launch.tables[hash::constants_table] = expression_.constants();
  if (salts.length() != 0) launch.tables[table::salts] = salts.table();
}

std::pair<Bytes, u32> Layout::cell(const Tile& tile, u32 row, u32 column) const {
  const device::Rectangle& area = tile.range.area;
  return {candidate(tile.range, row, area.first_column + column % area.columns),
          tile.first_salt + column / area.columns};
}

}  // namespace quern::search
