// Frames with chances, while they are gathered and combined.
#pragma once

#include <deque>
#include <functional>

#include "base/count_table.h"
#include "keyspace/splice.h"

namespace quern::keyspace {

struct Likely {
  const char* text;  // the head and then the tail
  float chance;
  u8 head_bytes, tail_bytes;

  std::string_view head() const { return {text, head_bytes}; }
  std::string_view tail() const { return {text + head_bytes, tail_bytes}; }
  Frame frame() const { return {head(), tail()}; }
};

// The likeliest first.
using Ranked = std::span<const Likely>;

inline u64 key_of(Frame frame, bool ignores_case) {
  return mixed(quern::key_of(frame.head, ignores_case), quern::key_of(frame.tail, ignores_case));
}

class FrameSet {
 public:
  // Of frames that differ only in case, it then keeps the first.
  explicit FrameSet(bool ignores_case = false) : ignores_case_(ignores_case) {}
  FrameSet(FrameSet&&) = default;
  FrameSet& operator=(FrameSet&&) = default;

  // The chances of one frame add up. Says whether it is new. One over `longest_frame` is left out.
  bool add(Frame frame, double chance);
  void add(Ranked others, double share);
  size_t size() const { return frames_.size(); }

  // For chances that are counts: takes something off each, since a sample flatters what it holds, and makes them add up
  // to 1.
  void turn_counts_into_chances();
  // Sorts it, and drops all but the `max_size` likeliest. The result lasts until the next change.
  Ranked ranked(size_t max_size = ~size_t(0));

 private:
  bool ignores_case_;
  std::deque<Bytes> blocks_;  // which never move
  std::vector<Likely> frames_;
  std::unique_ptr<CountTable> numbers_;  // plus one; made again after sorting
};

// Visits about the `max_pairs` likeliest pairs, or fewer.
void for_likeliest_pairs(Ranked firsts, Ranked seconds, size_t max_pairs,
                         const std::function<void(const Likely& first, const Likely& second, double chance)>& visit);

// Where a text is put into a frame.
enum class Spot { before_gap, after_gap, end };
// Adds the likeliest of the frames that have one of the texts there.
void add_lengthened(FrameSet& to, Ranked frames, Spot spot, Ranked texts, size_t max_frames, double share = 1);

}  // namespace quern::keyspace
