// A mask's candidate is its base candidate XOR one entry of each part's table.
#pragma once

#include "search/layout.h"

namespace quern::search {

class MaskLayout final : public Layout {
 public:
  MaskLayout(keyspace::PlacedMask placed, EnumerationOrder order, const hash::Expression& expression);

  u32 columns() const override { return split_.columns(); }
  LaunchRange range_at(const Big& index, u64 maximum) const override { return split_.range_at(index, maximum); }
  Shape general_shape(const Salts& salts) const override;
  std::optional<Shape> special_shape(const Salts& salts) const override;

 private:
  Bytes candidate(const LaunchRange& range, u32 row, u32 column) const override {
    return split_.candidate(range.base, row, column);
  }
  void add_part(const Part& part);
  size_t longest() const;

  bool has_prologue_;
  IndexSplit split_;
  std::shared_ptr<Words> parts_ = std::make_shared<Words>(1);
};

}  // namespace quern::search
