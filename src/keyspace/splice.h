// A splice is each of some frames with each of some fillers in its gap. Unlike a mask's, its candidates may have many
// lengths, so one launch can take very many.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>

#include "base/string_list.h"

namespace quern::keyspace {

// A text with a gap in it. A filler is a frame with no tail.
struct Frame {
  std::string_view head, tail{};
};

constexpr size_t longest_frame = 255;

// Frames as a kernel reads them. Word i says where frame i starts. There it has the length of its head, with that of
// its tail in the upper half, and then each of the two in whole words.
class FrameTable {
 public:
  // `frame_at` gives frames 0 to `size` - 1, twice.
  template <class FrameAt>
  FrameTable(u32 size, const FrameAt& frame_at) : size_(size), words_(std::make_shared<Words>()) {
    size_t words = size;
    for (u32 i = 0; i < size; ++i) words += words_of(frame_at(i));
    words_->reserve(words);
    words_->resize(size);
    for (u32 i = 0; i < size; ++i) {
      (*words_)[i] = u32(words_->size());
      append(*words_, frame_at(i));
    }
  }

  u32 size() const { return size_; }
  Frame operator[](size_t i) const;
  // With UTF-16, each frame is followed by itself in that encoding.
  std::shared_ptr<const Words> words(bool with_utf16) const;

 private:
  static size_t words_of(Frame frame) { return 1 + (frame.head.size() + 3) / 4 + (frame.tail.size() + 3) / 4; }
  static void append(Words& words, Frame frame);

  u32 size_;
  std::shared_ptr<Words> words_;
  mutable std::shared_ptr<Words> with_utf16_;
  mutable std::once_flag has_utf16_;
};

// Frames that follow each other in a table.
struct FrameRange {
  struct Lengths {
    u32 shortest, longest;
  };

  u32 first, count;
  Lengths head, tail, whole;
  bool is_ascii;

  static FrameRange of_one(u32 number, Frame frame);
  // `next` follows it.
  void extend(const FrameRange& next);
};

// Whichever there are fewer of change fastest.
struct Splice {
  std::shared_ptr<const FrameTable> frame_table, filler_table;
  FrameRange frames, fillers;

  u64 size() const { return u64(frames.count) * fillers.count; }
  bool fillers_are_fastest() const { return fillers.count <= frames.count; }
  u32 shortest() const { return frames.whole.shortest + fillers.whole.shortest; }
  u32 longest() const { return frames.whole.longest + fillers.whole.longest; }
  void spell(u64 index, Bytes& candidate) const;
};

// Of all that is in two tables, neither of them empty.
Splice splice_of(const std::shared_ptr<const FrameTable>& frames, const std::shared_ptr<const FrameTable>& fillers);
// Just these texts, in their order.
Splice splice_of(const StringList& texts);

}  // namespace quern::keyspace
