// The walk order inside a box. Its positions are dealt to three numbers, from the fastest to the slowest: the
// column, which all threads step through together; the row, which differs by thread; and the sheet, which is fixed
// for a launch. It depends on the box alone, never on a device.
#pragma once

#include <vector>

#include "device/device.h"
#include "space/box.h"

namespace quern {

// Part of every job's identity: positions in a checkpoint mean nothing under another order.
constexpr int walk_order_version = 1;

// Some positions as the digits of one number, the fastest first.
struct Axis {
  std::vector<Position> positions;
  u32 size = 1;

  void apply(u32 index, Bytes& candidate) const;
};

// The part of a grid that one launch covers.
struct Patch {
  Bytes sheet;  // the candidate, without the rows' and columns' positions
  Rectangle area;
};

class Grid {
 public:
  explicit Grid(Box box);

  const Big& count() const { return box_.count; }
  size_t length() const { return box_.base.size(); }
  const Axis& rows() const { return rows_; }
  const Axis& columns() const { return columns_; }

  // The largest patch that starts at `index` and has no more than `most` cells: whole rows, or part of one.
  Patch patch_at(Big index, u64 most) const;
  Bytes candidate(const Bytes& sheet, u32 row, u32 column) const;

 private:
  Box box_;
  Axis columns_, rows_;
  std::vector<Position> sheets_;
};

}  // namespace quern
