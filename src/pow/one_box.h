#pragma once

#include "space/box.h"

namespace quern {

// A space that is a single box.
template <class Kind = Space>
class OneBox : public Kind {
 public:
  OneBox(Box box, Bytes fingerprint) : box_(std::move(box)), fingerprint_(std::move(fingerprint)) {}

  Big size() const override { return box_.count; }
  PlacedBox box_at(const Big&) const override { return {box_, 0}; }
  Bytes fingerprint() const override { return fingerprint_; }

 private:
  Box box_;
  Bytes fingerprint_;
};

}  // namespace quern
