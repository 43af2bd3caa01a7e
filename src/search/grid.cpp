#include "search/grid.h"

#include <algorithm>

#include "hash/hash.h"

namespace quern {
namespace {

// Moves positions that end by `last_byte` to the axis, until it has `enough` values. It never gets over `most`.
void deal(std::vector<Position>& positions, Axis& axis, size_t last_byte, u64 enough, u64 most) {
  std::vector<Position> left;
  for (Position& position : positions) {
    const bool wanted = axis.size < enough && position.end() <= last_byte && u64(axis.size) * position.radix() <= most;
    if (wanted) axis.size *= position.radix();
    (wanted ? axis.positions : left).push_back(std::move(position));
  }
  positions = std::move(left);
}

}  // namespace

void Axis::apply(u32 index, Bytes& candidate) const {
  for (const Position& position : positions) {
    position.apply(index % position.radix(), candidate);
    index /= position.radix();
  }
}

// Columns take the last bytes, so all the rounds before them are shared. Rows take the last bytes of an earlier
// block if that has enough, so that the last block's schedule belongs to the columns alone.
Grid::Grid(Box box) : box_(std::move(box)), sheets_(box_.positions) {
  std::ranges::stable_sort(sheets_, std::greater(), &Position::end);
  deal(sheets_, columns_, length(), 1 << 9, 1 << 14);
  size_t first_column_byte = length();
  for (const Position& position : columns_.positions) first_column_byte = std::min(first_column_byte, position.offset);
  deal(sheets_, rows_, first_column_byte / block_bytes * block_bytes, 1 << 28, u64(1) << 31);
  if (rows_.size < 1 << 18) deal(sheets_, rows_, length(), 1 << 28, u64(1) << 31);
}

Patch Grid::patch_at(Big index, u64 most) const {
  Patch patch{box_.base, {}};
  Rectangle& area = patch.area;
  area.first_column = u32(take_digit(index, columns_.size));
  area.first_row = u32(take_digit(index, rows_.size));
  for (const Position& position : sheets_) position.apply(take_digit(index, position.radix()), patch.sheet);
  area.columns = u32(std::min<u64>(most, columns_.size - area.first_column));
  if (area.columns == columns_.size) area.rows = u32(std::min<u64>(most / columns_.size, rows_.size - area.first_row));
  return patch;
}

Bytes Grid::candidate(const Bytes& sheet, u32 row, u32 column) const {
  Bytes text = sheet;
  rows_.apply(row, text);
  columns_.apply(column, text);
  return text;
}

}  // namespace quern
