#include "search/index_split.h"

#include <algorithm>

#include "keyspace/rules.h"

namespace quern::search {

// The host makes a part's table for each mask, so several positions together must stay small.
bool Part::try_to_add(const keyspace::Position& position) {
  const bool is_first = positions.empty();
  const size_t first = std::min(position.offset / 4, is_first ? position.offset : first_word);
  const size_t span = std::max(divide_up<size_t>(position.end(), 4), first_word + words) - first;
  const u64 entries = u64(size) * position.radix();
  if (!is_first && (entries > max_columns || entries * span > 1 << 18)) return false;
  positions.push_back(position);
  size = u32(entries);
  first_word = first;
  words = span;
  return true;
}

void Part::apply(u32 index, Bytes& candidate) const {
  for (const keyspace::Position& position : positions) {
    position.apply(index % position.radix(), candidate);
    index /= position.radix();
  }
}

IndexSplit::IndexSplit(keyspace::Mask mask, const EnumerationOrder& order) : mask_(std::move(mask)) {
  require(!mask_.rules || order.columns == 0, "rules are a grid's only columns");
  size_t next = 0;
  while (next < order.columns && column_part_.try_to_add(order.positions[next])) ++next;
  columns_ = mask_.rules ? u32(mask_.rules->starts.size()) : column_part_.size;
  for (Part& part : parts_)
    while (next < order.columns + order.rows && u64(rows_) * order.positions[next].radix() <= u64(1) << 31 &&
           part.try_to_add(order.positions[next]))
      rows_ *= order.positions[next++].radix();
  base_positions_.assign(order.positions.begin() + std::ptrdiff_t(next), order.positions.end());
}

LaunchRange IndexSplit::range_at(Big index, u64 maximum) const {
  LaunchRange range{mask_.base, {}};
  device::Rectangle& area = range.area;
  area.first_column = u32(take_digit(index, columns_));
  area.first_row = u32(take_digit(index, rows_));
  for (const keyspace::Position& position : base_positions_)
    position.apply(take_digit(index, position.radix()), range.base);
  area.columns = u32(std::min<u64>(maximum, columns_ - area.first_column));
  if (area.columns == columns_) area.rows = u32(std::min<u64>(maximum / columns_, rows_ - area.first_row));
  return range;
}

Bytes IndexSplit::candidate(const Bytes& base, u32 row, u32 column) const {
  Bytes text = base;
  for (const Part& part : parts_) {
    part.apply(row % part.size, text);
    row /= part.size;
  }
  if (mask_.rules) return mask_.rules->set->apply(mask_.rules->starts[column], text);
  column_part_.apply(column, text);
  return text;
}

void narrow(keyspace::PlacedMask& placed, EnumerationOrder& order, const Big& index, size_t max_bytes) {
  std::vector<keyspace::Position>& positions = order.positions;
  const auto large =
      std::ranges::find_if(positions, [&](const keyspace::Position& one) { return one.choices->size() > max_bytes; });
  if (large == positions.end()) return;
  Big step = placed.mask.count;
  for (auto slower = large; slower != positions.end(); ++slower) step /= slower->radix();
  Big digits = (index - placed.first) / step;
  const size_t window = std::max<size_t>(1, max_bytes / large->width);
  const size_t digit = Big(digits % large->radix()).get_ui(), first = digit - digit % window;
  placed.first += (digits - digit + first) * step;
  for (auto slower = large; slower != positions.end(); ++slower)
    if (const u64 own = take_digit(digits, slower->radix()); slower != large) slower->apply(own, placed.mask.base);
  large->choices = std::make_shared<Bytes>(large->choices->substr(first * large->width, window * large->width));
  placed.mask.count = step * large->radix();
  positions.erase(large + 1, positions.end());
  placed.mask.positions = positions;
  order.columns = std::min(order.columns, positions.size());
  order.rows = std::min(order.rows, positions.size() - order.columns);
}

}  // namespace quern::search
