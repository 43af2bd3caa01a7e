// A box as the tables that a kernel reads. Two kernels can read them: a general one that serves many boxes, and a
// faster one that is compiled for this box's shape.
#pragma once

#include "search/grid.h"
#include "search/salts.h"
#include "search/shape.h"

namespace quern {

// What one launch covers: a patch of candidates, with each of some salts. The kernel's columns go through the
// patch's once for each salt.
struct Tile {
  Patch patch;
  u32 first_salt = 0, salts = 1;

  u64 cells() const { return patch.area.cells() * salts; }
};

class Layout {
 public:
  Layout(PlacedBox placed, Walk walk, const Expression& expression);

  const Expression& expression() const { return expression_; }
  const Interval& place() const { return place_; }  // in the space
  const Grid& grid() const { return grid_; }

  Shape general_shape(const Salts& salts) const;
  // Nothing if the box cannot have one.
  std::optional<Shape> special_shape(const Salts& salts) const;

  // Sets a launch's area, and all its tables but the goal's.
  void fill(Launch& launch, const Tile& tile, const Salts& salts) const;
  // The candidate of a kernel's row and column, and the number of its salt.
  std::pair<Bytes, u32> cell(const Tile& tile, u32 row, u32 column) const;

 private:
  void add_part(const Part& part);
  size_t longest() const;
  Shape::Bounds exact_wide_length(const Salts& salts) const;

  Interval place_;
  Expression expression_;
  bool has_routine_;
  Grid grid_;
  std::shared_ptr<Words> parts_ = std::make_shared<Words>(1);
  Words header_;
};

}  // namespace quern
