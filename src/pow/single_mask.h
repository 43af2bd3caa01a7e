#pragma once

#include "keyspace/mask.h"

namespace quern::pow {

// A space that is a single mask.
template <class Kind = keyspace::Space>
class SingleMask : public Kind {
 public:
  SingleMask(keyspace::Mask mask, Bytes fingerprint) : mask_(std::move(mask)), fingerprint_(std::move(fingerprint)) {}

  Big size() const override { return mask_.count; }
  keyspace::PlacedMask mask_at(const Big&) const override { return {mask_, 0}; }
  Bytes fingerprint() const override { return fingerprint_; }

 private:
  keyspace::Mask mask_;
  Bytes fingerprint_;
};

}  // namespace quern::pow
