#include "keyspace/enumerator.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace quern::keyspace {
namespace {

// A launch cannot be cut finer than some rows with all their columns.
constexpr u32 max_fastest = 1 << 14;

u64 size_of(const Parcel& parcel) {
  u64 size = 0;
  for (const Splice& splice : parcel) size += splice.size();
  return size;
}

// Frames `first` to `end` of a shelf, cut between runs, into pieces of at least `enough` where that can be.
std::vector<FrameRange> pieces_of(const Shelf& shelf, u32 first, u32 end, u64 enough, bool has_one_length) {
  std::vector<FrameRange> pieces;
  for (auto run = std::ranges::upper_bound(shelf.runs, first, {}, &FrameRange::first) - 1;
       run != shelf.runs.end() && run->first < end; ++run) {
    FrameRange part = *run;
    part.first = std::max(run->first, first);
    part.count = std::min(run->first + run->count, end) - part.first;
    const bool joins = !pieces.empty() && (has_one_length ? pieces.back().whole.longest == part.whole.longest
                                                          : pieces.back().count < enough && part.count < 4 * enough);
    joins ? pieces.back().extend(part) : pieces.push_back(part);
  }
  return pieces;
}

class Parcels {
 public:
  explicit Parcels(bool has_one_length) : has_one_length_(has_one_length) {}

  void add(Splice splice) {
    constexpr u64 worth_a_launch = 1 << 12, max_spelled_out = 1 << 16;
    FrameRange& fastest = splice.fillers_are_fastest() ? splice.fillers : splice.frames;
    for (u32 left = fastest.count; left != 0; left -= fastest.count, fastest.first += fastest.count) {
      fastest.count = left / divide_up(left, max_fastest);
      if (!has_one_length_ || splice.size() >= worth_a_launch) {
        all_.push_back({splice});
        continue;
      }
      auto& [parcel, size] = open_[splice.longest()];
      if (size == 0 || size >= max_spelled_out) std::tie(parcel, size) = std::pair(all_.size(), 0);
      all_.resize(std::max(all_.size(), parcel + 1));
      all_[parcel].push_back(splice);
      size += splice.size();
    }
  }

  std::vector<Parcel> take() { return std::move(all_); }

 private:
  bool has_one_length_;
  std::vector<Parcel> all_;
  std::map<u32, std::pair<size_t, u64>> open_;  // by length
};

Splice spelled_out(const Parcel& parcel) {
  StringList texts;
  Bytes text;
  for (const Splice& splice : parcel)
    for (u64 i = 0; i < splice.size(); ++i) splice.spell(i, text), texts.add(text);
  return splice_of(texts);
}

}  // namespace

SharedShelf Enumerator::shelve(Ranked frames) const {
  const auto starts_inside = [](std::string_view part) { return !part.empty() && u8(part[0]) >> 6 == 2; };
  std::vector<u64> order;  // a level, two lengths and a number
  u64 level = 0;
  double floor = frames.empty() ? 0 : frames[0].chance / options_.level_ratio;
  for (size_t i = 0; i < frames.size(); ++i) {
    const Likely& one = frames[i];
    if (options_.keeps_characters && (starts_inside(one.head()) || starts_inside(one.tail()))) continue;
    if (one.chance < floor) std::tie(level, floor) = std::pair(level + 1, one.chance / options_.level_ratio);
    const u64 main_length = options_.has_one_length ? one.head_bytes + one.tail_bytes : one.tail_bytes;
    order.push_back(level << 48 | main_length << 40 | u64(one.head_bytes) << 32 | i);
  }
  std::ranges::sort(order);

  const auto shelf = std::make_shared<Shelf>();
  shelf->table = std::make_shared<FrameTable>(u32(order.size()), [&](u32 i) { return frames[u32(order[i])].frame(); });
  for (u32 i = 0; i < order.size(); ++i) {
    const u64 change = i == 0 ? ~u64(0) : order[i] ^ order[i - 1];
    if (change >> 48 != 0) shelf->levels.push_back({0, shelf->runs.size(), i});
    const FrameRange one = FrameRange::of_one(i, (*shelf->table)[i]);
    change >> 32 != 0 ? shelf->runs.push_back(one) : shelf->runs.back().extend(one);
    shelf->levels.back().chance += frames[u32(order[i])].chance;
  }
  shelf->levels.push_back({0, shelf->runs.size(), u32(order.size())});
  for (size_t k = 0; k + 1 < shelf->levels.size(); ++k)
    shelf->levels[k].chance /= shelf->levels[k + 1].first - shelf->levels[k].first;
  return shelf;
}

void Enumerator::add(const SharedShelf& frames, const SharedShelf& fillers, double share) {
  for (size_t level = 0; level + 1 < frames->levels.size(); ++level) push({frames, fillers, share, level});
}

void Enumerator::push(Cursor cursor) {
  if (cursor.filler_level + 1 == cursor.fillers->levels.size()) return;
  cursor.chance = cursor.share * cursor.frames->levels[cursor.frame_level].chance *
                  cursor.fillers->levels[cursor.filler_level].chance;
  cursor.serial = serial_++;
  cursors_.push(std::move(cursor));
}

std::vector<Parcel> Enumerator::take(u64 guesses, u64 min_splice, double min_chance) {
  Parcels parcels(options_.has_one_length);
  for (u64 taken = 0; taken < guesses && !cursors_.empty() && cursors_.top().chance >= min_chance;) {
    Cursor cursor = cursors_.top();
    cursors_.pop();
    const std::vector<Shelf::Level>& levels = cursor.fillers->levels;
    const u32 first_frame = cursor.frames->levels[cursor.frame_level].first + cursor.frames_done,
              frames_left = cursor.frames->levels[cursor.frame_level + 1].first - first_frame,
              first_filler = levels[cursor.filler_level].first + cursor.fillers_done;
    size_t end_level = cursor.filler_level + 1;
    while (cursor.frames_done + cursor.fillers_done == 0 && end_level + 1 < levels.size() &&
           u64(frames_left) * (levels[end_level + 1].first - first_filler) <= 2 * min_splice)
      ++end_level;
    // Whole frames, or else part of one.
    const u64 wanted = std::max(guesses - taken, 2 * min_splice);
    const u32 fillers_left = levels[end_level].first - first_filler, fillers = u32(std::min<u64>(fillers_left, wanted));
    const u32 frames = cursor.fillers_done != 0 ? 1 : u32(std::min<u64>(frames_left, wanted / fillers));
    taken += u64(frames) * fillers;

    // Splices of like lengths are hashed faster, so a large product is cut on both sides.
    const double cuts = std::sqrt(double(frames) * fillers / double(min_splice + 1));
    for (const FrameRange& some : pieces_of(*cursor.fillers, first_filler, first_filler + fillers,
                                            u64(fillers / std::max(cuts, 1.0)), options_.has_one_length))
      for (const FrameRange& around : pieces_of(*cursor.frames, first_frame, first_frame + frames,
                                                min_splice / some.count, options_.has_one_length))
        if (const u32 longest = around.whole.longest + some.whole.longest;
            longest >= options_.min_length || longest == 0)
          parcels.add({cursor.frames->table, cursor.fillers->table, around, some});

    cursor.fillers_done = fillers == fillers_left ? 0 : cursor.fillers_done + fillers;
    if (cursor.fillers_done == 0) cursor.frames_done = frames == frames_left ? 0 : cursor.frames_done + frames;
    if (cursor.frames_done + cursor.fillers_done == 0) cursor.filler_level = end_level;
    push(std::move(cursor));
  }
  return parcels.take();
}

void ParcelSpace::add(std::vector<Parcel> parcels) {
  for (Parcel& parcel : parcels) parcels_.emplace_back(added_ += size_of(parcel), std::move(parcel));
}

void ParcelSpace::forget_before(const Big& index) {
  while (!parcels_.empty() && parcels_.front().first <= index) parcels_.pop_front();
}

PlacedMask ParcelSpace::mask_at(const Big& index) const {
  const auto& [end, parcel] = *std::ranges::upper_bound(parcels_, index.get_ui(), {}, &std::pair<u64, Parcel>::first);
  const auto splice = std::make_shared<const Splice>(parcel.size() == 1 ? parcel[0] : spelled_out(parcel));
  return {{.base = {}, .count = splice->size(), .splice = splice}, end - splice->size()};
}

}  // namespace quern::keyspace
