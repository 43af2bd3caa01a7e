// A mask's walk, cut into three numbers, from the fastest to the slowest: the column, which all threads step through
// together; the row, which differs by thread; and the base candidate, which is fixed for a launch. Where the cuts fall
// does not change the order.
#pragma once

#include <vector>

#include "device/launch.h"
#include "search/enumeration_order.h"

namespace quern::search {

constexpr size_t row_parts = 3;

// Some positions as the digits of one number, the fastest first. A kernel looks the number up in one table.
struct Part {
  std::vector<keyspace::Position> positions;
  u32 size = 1;
  size_t first_word = 0, words = 0;  // that they change

  bool try_to_add(const keyspace::Position& position);
  void apply(u32 index, Bytes& candidate) const;
};

// The part of a grid that one launch covers.
struct LaunchRange {
  Bytes base;  // the candidate, without the rows' and columns' positions
  device::Rectangle area;
};

class IndexSplit {
 public:
  // A mask's rules are its columns, so its walk must ask for none.
  IndexSplit(keyspace::Mask mask, const EnumerationOrder& order);

  const keyspace::Mask& mask() const { return mask_; }
  const Part& column_part() const { return column_part_; }
  const std::array<Part, row_parts>& parts() const { return parts_; }
  u32 rows() const { return rows_; }
  u32 columns() const { return columns_; }

  // The largest range that starts at `index` and has no more than `maximum` cells: whole rows, or part of one.
  LaunchRange range_at(Big index, u64 maximum) const;
  Bytes candidate(const Bytes& base, u32 row, u32 column) const;

 private:
  keyspace::Mask mask_;
  Part column_part_;
  std::array<Part, row_parts> parts_;
  std::vector<keyspace::Position> base_positions_;
  u32 rows_ = 1, columns_ = 1;
};

// Cuts a mask and its walk down to a stretch around `index`, if a position's choices are more than `max_bytes`.
void narrow(keyspace::PlacedMask& placed, EnumerationOrder& order, const Big& index, size_t max_bytes);

}  // namespace quern::search
