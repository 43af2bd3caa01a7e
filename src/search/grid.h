// A box's walk, cut into three numbers, from the fastest to the slowest: the column, which all threads step through
// together; the row, which differs by thread; and the sheet, which is fixed for a launch. Where the cuts fall does
// not change the order.
#pragma once

#include <vector>

#include "device/device.h"
#include "search/walk_order.h"

namespace quern {

constexpr size_t row_parts = 3;

// Some positions as the digits of one number, the fastest first. A kernel looks the number up in one table.
struct Part {
  std::vector<Position> positions;
  u32 size = 1;
  size_t first_word = 0, words = 0;  // that they change

  bool try_to_add(const Position& position);
  void apply(u32 index, Bytes& candidate) const;
};

// The part of a grid that one launch covers.
struct Patch {
  Bytes sheet;  // the candidate, without the rows' and columns' positions
  Rectangle area;
};

class Grid {
 public:
  // A box's rules are its columns, so its walk must ask for none.
  Grid(Box box, const Walk& walk);

  const Box& box() const { return box_; }
  const Part& column_part() const { return column_part_; }
  const std::array<Part, row_parts>& parts() const { return parts_; }
  u32 rows() const { return rows_; }
  u32 columns() const { return columns_; }

  // The largest patch that starts at `index` and has no more than `most` cells: whole rows, or part of one.
  Patch patch_at(Big index, u64 most) const;
  Bytes candidate(const Bytes& sheet, u32 row, u32 column) const;

 private:
  Box box_;
  Part column_part_;
  std::array<Part, row_parts> parts_;
  std::vector<Position> sheets_;
  u32 rows_ = 1, columns_ = 1;
};

// Cuts a box and its walk down to a stretch around `index`, if a position's choices are more than `most_bytes`.
void narrow(PlacedBox& placed, Walk& walk, const Big& index, size_t most_bytes);

}  // namespace quern
