// Goes through products of frames and fillers, the likeliest guesses first. More products may join at any time, and
// they first catch up with the others. It knows nothing of what the texts mean.
#pragma once

#include <queue>

#include "keyspace/frame_set.h"
#include "keyspace/mask.h"

namespace quern::keyspace {

// Frames in levels of about equal chance, and within a level by their lengths.
struct Shelf {
  struct Level {
    double chance;     // of one frame, on average
    size_t first_run;  // a run's frames have equal lengths
    u32 first;
  };

  std::shared_ptr<const FrameTable> table;
  std::vector<Level> levels;  // and then their end
  std::vector<FrameRange> runs;
};
using SharedShelf = std::shared_ptr<const Shelf>;

// One splice, or several small ones of one length, which the host spells out for one launch.
using Parcel = std::vector<Splice>;

class Enumerator {
 public:
  struct Options {
    double level_ratio = 4;         // between the chances of one level and the next
    bool has_one_length = false;    // each splice, for a hash that has a kernel for each length
    bool keeps_characters = false;  // leaves out parts that start inside a character, for UTF-16 is made part by part
    size_t min_length = 0;          // leaves out splices that have only shorter guesses, but for the empty one
  };

  explicit Enumerator(const Options& options) : options_(options) {}

  // Any thread may call this.
  SharedShelf shelve(Ranked frames) const;
  void add(const SharedShelf& frames, const SharedShelf& fillers, double share);
  void clear() { cursors_ = {}; }

  double next_chance() const { return cursors_.empty() ? 0 : cursors_.top().chance; }
  // About `guesses`, or all that are left with at least `min_chance`. A splice that would be smaller than `min_splice`
  // takes less likely fillers early.
  std::vector<Parcel> take(u64 guesses, u64 min_splice, double min_chance);

 private:
  // One level of frames has had all the levels of fillers before `filler_level`, and some of its frames that one too.
  // The next frame may have had part of it.
  struct Cursor {
    SharedShelf frames, fillers;
    double share;
    size_t frame_level, filler_level = 0;
    u32 frames_done = 0, fillers_done = 0;
    double chance = 0;
    u64 serial = 0;

    bool operator<(const Cursor& other) const {
      return std::tie(chance, other.serial) < std::tie(other.chance, serial);
    }
  };

  void push(Cursor cursor);

  Options options_;
  std::priority_queue<Cursor> cursors_;
  u64 serial_ = 0;
};

// Parcels, one after the other.
class ParcelSpace final : public Space {
 public:
  void add(std::vector<Parcel> parcels);
  // So many will have been added soon.
  void promise(u64 size) { promised_ = size; }
  u64 added() const { return added_; }
  void forget_before(const Big& index);

  Big size() const override { return std::max(added_, promised_); }
  bool is_at_hand(const Big& index) const override { return index < added_; }
  PlacedMask mask_at(const Big& index) const override;
  Bytes fingerprint() const override { return "parcels"; }

 private:
  std::deque<std::pair<u64, Parcel>> parcels_;  // each with its end
  u64 added_ = 0, promised_ = 0;
};

}  // namespace quern::keyspace
