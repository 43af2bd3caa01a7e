#pragma once

#include "base/big.h"

namespace quern::runner {

// One of `count` disjoint parts of a space. Shards take turns in stripes, so that all of them work near the start of
// a space that none will finish; what is left after the last full turn is divided evenly.
struct Shard {
  u64 index = 0, count = 1;
  u64 stripe = u64(1) << 44;  // some minutes on a fast card

  Big size_within(const Big& whole) const { return striped(whole) + remainder(whole).size(); }

  // Where the shard's `position` is in the whole, and how far it goes on without a gap.
  Interval locate(const Big& position, const Big& whole) const {
    if (count == 1) return {position, whole};
    if (position >= striped(whole)) return {remainder(whole).begin + position - striped(whole), remainder(whole).end};
    const Big start = (position / stripe * count + index) * stripe;
    return {start + position % stripe, start + stripe};
  }

 private:
  Big striped(const Big& whole) const { return whole / count / stripe * stripe; }

  Interval remainder(const Big& whole) const {
    const Big start = striped(whole) * count, left = whole - start;
    return {start + left * index / count, start + left * (index + 1) / count};
  }
};

}  // namespace quern::runner
