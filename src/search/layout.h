// Candidates as the tables that a kernel reads. Two kernels can read them: a general one that serves many layouts, and
// a faster one that is compiled for this one's shape.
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
  virtual ~Layout() = default;

  const hash::Expression& expression() const { return expression_; }
  const Interval& place() const { return place_; }  // in the space

  virtual u32 columns() const = 0;
  // The largest range that starts at `index` and has no more than `maximum` cells: whole rows, or part of one.
  virtual LaunchRange range_at(const Big& index, u64 maximum) const = 0;
  virtual Shape general_shape(const Salts& salts) const = 0;
  // Nothing if it cannot have one.
  virtual std::optional<Shape> special_shape(const Salts& salts) const = 0;

  // Sets a launch's area, and all its tables but the goal's.
  void fill(device::Launch& launch, const Tile& tile, const Salts& salts) const;
  // The candidate of a kernel's row and column, and the number of its salt.
  std::pair<Bytes, u32> cell(const Tile& tile, u32 row, u32 column) const;

 protected:
  Layout(const keyspace::PlacedMask& placed, hash::Expression expression);

  virtual Bytes candidate(const LaunchRange& range, u32 row, u32 column) const = 0;

  // With only what it says of salts.
  Shape shape_for(const Salts& salts, bool is_exact) const;
  // 27 bytes fit one block as UTF-16, or beside a short salt, and 55 fit one block alone.
  static size_t length_class(size_t length, std::initializer_list<size_t> classes);
  static void put_divisor(Words& header, size_t at, u32 divisor);

  Words header_;  // the start of each launch's base table
  std::shared_ptr<const Words> parts_table_, rules_table_;

 private:
  Interval place_;
  hash::Expression expression_;
};

}  // namespace quern::search
