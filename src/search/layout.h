// A mask as the tables that a kernel reads. Two kernels can read them: a general one that serves many masks, and a
// faster one that is compiled for this mask's shape.
#pragma once

#include "search/index_split.h"
#include "search/salts.h"
#include "search/shape.h"

namespace quern::search {

// What one launch covers: a range of candidates, with each of some salts. The kernel's columns go through the
// range's once for each salt.
struct Tile {
  LaunchRange range;
  u32 first_salt = 0, salts = 1;

  u64 cells() const { return range.area.cells() * salts; }
};

class Layout {
 public:
  Layout(keyspace::PlacedMask placed, EnumerationOrder order, const hash::Expression& expression);

  const hash::Expression& expression() const { return expression_; }
  const Interval& place() const { return place_; }  // in the space
  const IndexSplit& split() const { return split_; }

  Shape general_shape(const Salts& salts) const;
  // Nothing if the mask cannot have one.
  std::optional<Shape> special_shape(const Salts& salts) const;

  // Sets a launch's area, and all its tables but the goal's.
  void fill(device::Launch& launch, const Tile& tile, const Salts& salts) const;
  // The candidate of a kernel's row and column, and the number of its salt.
  std::pair<Bytes, u32> cell(const Tile& tile, u32 row, u32 column) const;

 private:
  void add_part(const Part& part);
  size_t longest() const;
  Shape::Bounds exact_wide_length(const Salts& salts) const;

  Interval place_;
  hash::Expression expression_;
  bool has_prologue_;
  IndexSplit split_;
  std::shared_ptr<Words> parts_ = std::make_shared<Words>(1);
  Words header_;
};

}  // namespace quern::search
