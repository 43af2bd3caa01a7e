#include "search/grid.h"

#include <algorithm>

#include "space/rules.h"

namespace quern {

// The host makes a part's table for each box, so several positions together must stay small.
bool Part::try_to_add(const Position& position) {
  const bool is_first = positions.empty();
  const size_t first = std::min(position.offset / 4, is_first ? position.offset : first_word);
  const size_t span = std::max(divide_up<size_t>(position.end(), 4), first_word + words) - first;
  const u64 entries = u64(size) * position.radix();
  if (!is_first && (entries > most_columns || entries * span > 1 << 18)) return false;
  positions.push_back(position);
  size = u32(entries);
  first_word = first;
  words = span;
  return true;
}

void Part::apply(u32 index, Bytes& candidate) const {
  for (const Position& position : positions) {
    position.apply(index % position.radix(), candidate);
    index /= position.radix();
  }
}

Grid::Grid(Box box, const Walk& walk) : box_(std::move(box)) {
  require(!box_.rules || walk.columns == 0, "rules are a grid's only columns");
  size_t next = 0;
  while (next < walk.columns && column_part_.try_to_add(walk.positions[next])) ++next;
  columns_ = box_.rules ? u32(box_.rules->starts.size()) : column_part_.size;
  for (Part& part : parts_)
    while (next < walk.columns + walk.rows && u64(rows_) * walk.positions[next].radix() <= u64(1) << 31 &&
           part.try_to_add(walk.positions[next]))
      rows_ *= walk.positions[next++].radix();
  sheets_.assign(walk.positions.begin() + std::ptrdiff_t(next), walk.positions.end());
}

Patch Grid::patch_at(Big index, u64 most) const {
  Patch patch{box_.base, {}};
  Rectangle& area = patch.area;
  area.first_column = u32(take_digit(index, columns_));
  area.first_row = u32(take_digit(index, rows_));
  for (const Position& position : sheets_) position.apply(take_digit(index, position.radix()), patch.sheet);
  area.columns = u32(std::min<u64>(most, columns_ - area.first_column));
  if (area.columns == columns_) area.rows = u32(std::min<u64>(most / columns_, rows_ - area.first_row));
  return patch;
}

Bytes Grid::candidate(const Bytes& sheet, u32 row, u32 column) const {
  Bytes text = sheet;
  for (const Part& part : parts_) {
    part.apply(row % part.size, text);
    row /= part.size;
  }
  if (box_.rules) return box_.rules->set->apply(box_.rules->starts[column], text);
  column_part_.apply(column, text);
  return text;
}

void narrow(PlacedBox& placed, Walk& walk, const Big& index, size_t most_bytes) {
  std::vector<Position>& positions = walk.positions;
  const auto large =
      std::ranges::find_if(positions, [&](const Position& one) { return one.choices->size() > most_bytes; });
  if (large == positions.end()) return;
  Big step = placed.box.count;
  for (auto slower = large; slower != positions.end(); ++slower) step /= slower->radix();
  Big digits = (index - placed.first) / step;
  const size_t window = std::max<size_t>(1, most_bytes / large->width);
  const size_t digit = Big(digits % large->radix()).get_ui(), first = digit - digit % window;
  placed.first += (digits - digit + first) * step;
  for (auto slower = large; slower != positions.end(); ++slower)
    if (const u64 own = take_digit(digits, slower->radix()); slower != large) slower->apply(own, placed.box.base);
  large->choices = std::make_shared<Bytes>(large->choices->substr(first * large->width, window * large->width));
  placed.box.count = step * large->radix();
  positions.erase(large + 1, positions.end());
  placed.box.positions = positions;
  walk.columns = std::min(walk.columns, positions.size());
  walk.rows = std::min(walk.rows, positions.size() - walk.columns);
}

}  // namespace quern
