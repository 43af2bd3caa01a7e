// A hash that keeps its state in one word is a chain of steps, and the graph shows them: a state is a node through
// which the earliest bytes must pass on their way to the digest. An affine step can be undone, if only in part.
#pragma once

#include "mitm/mask_graph.h"

namespace quern::mitm {

// What each bit of a word flips in another.
using BitMatrix = std::array<u64, 64>;

// to = factor * from + offset, or else to = matrix * from ^ offset.
struct Step {
  ir::Id from, to;
  Formula offset;
  ByteSpan reads;  // for its offset
  std::optional<u64> factor;
  BitMatrix matrix;
};

// From the digest backwards, as far as the steps are affine. That is proved from their operations, not sampled.
std::vector<Step> last_steps(MaskGraph& hash);

// What some known bits of a step's result say of the state before it.
class Undoing {
 public:
  Undoing(const Step& step, u64 known_after);

  u64 known() const { return known_; }
  // How many bits of a result must be just so.
  int checks() const { return checks_; }

  // The known bits of the state. Nothing if no state gives this result.
  std::optional<u64> operator()(u64 result, u64 offset) const {
    u64 state = 0;
    if (by_byte_.empty()) {
      const u64 product = (result - offset) & known_after_;
      if ((product & lost_) != 0) return std::nullopt;
      return (product >> (checks_ % 64)) * inverse_ & known_;
    }
    for (size_t i = 0; i < by_byte_.size(); ++i) state ^= by_byte_[i][u8((result ^ offset) >> 8 * i)];
    return (state & ~known_) == 0 ? std::optional(state) : std::nullopt;
  }

 private:
  void solve(const BitMatrix& matrix);

  u64 known_after_, known_ = 0;
  int checks_ = 0;
  u64 lost_ = 0, inverse_ = 0;
  // What each byte of a result flips. Bits that are not known hold the checks, which must come to zero.
  std::vector<std::array<u64, 256>> by_byte_;
};

// The lowest bits of a mask, up to its first gap.
constexpr u64 low_run(u64 mask) { return mask & ~(mask + 1); }

}  // namespace quern::mitm
