// A splice's candidate has four pieces: one from its row, one from its column, and then again. If the rows are frames,
// the last is empty, and if they are fillers, the first. So one kernel serves both.
#pragma once

#include "search/layout.h"

namespace quern::search {

class SpliceLayout final : public Layout {
 public:
  SpliceLayout(const keyspace::PlacedMask& placed, const hash::Expression& expression);

  u32 columns() const override { return std::min(splice_->frames.count, splice_->fillers.count); }
  LaunchRange range_at(const Big& index, u64 maximum) const override;
  Shape general_shape(const Salts& salts) const override;
  std::optional<Shape> special_shape(const Salts& salts) const override;

 private:
  Bytes candidate(const LaunchRange& range, u32 row, u32 column) const override;

  std::shared_ptr<const keyspace::Splice> splice_;
  std::vector<Shape::Bounds> pieces_;
};

// A kernel's candidate, or its UTF-16, for a column counted from the splice's first.
hash::SymbolicBytes record_splice(const Shape& shape, ir::Value column, bool is_wide);

}  // namespace quern::search
