// Small masks that can share a launch. They have one length and the same first positions, and the host spells out the
// rest of each.
#pragma once

#include "keyspace/mask.h"

namespace quern::keyspace {

class MaskBatch {
 public:
  // Whether a mask is quick to put into a batch, and cheap to hold.
  static bool suits(const Mask& mask);
  // Equal for masks that may go into one batch.
  static Bytes key_of(const Mask& mask);

  // For a mask with the batch's key. It takes the first whatever its size.
  bool try_to_add(const PlacedMask& placed, u64 max_count);
  // The candidates of all its masks, in no order of theirs. It is placed where the first is.
  PlacedMask merged() const;

 private:
  std::vector<Mask> masks_;
  Big first_, count_ = 0;
  size_t spelt_bytes_ = 0;
};

}  // namespace quern::keyspace
