#include "keyspace/splice.h"

#include <algorithm>

#include "base/text.h"

namespace quern::keyspace {

void FrameTable::append(Words& words, Frame frame) {
  const size_t start = words.size();
  words.resize(start + words_of(frame));
  words[start] = u32(frame.head.size() | frame.tail.size() << 16);
  char* const head = reinterpret_cast<char*>(words.data() + start + 1);
  std::ranges::copy(frame.head, head);
  std::ranges::copy(frame.tail, head + round_up<size_t>(frame.head.size(), 4));
}

Frame FrameTable::operator[](size_t i) const {
  const u32* const entry = words_->data() + (*words_)[i];
  const char* const head = reinterpret_cast<const char*>(entry + 1);
  return {{head, *entry & 0xffff}, {head + round_up(*entry & 0xffff, 4u), *entry >> 16}};
}

std::shared_ptr<const Words> FrameTable::words(bool with_utf16) const {
  if (!with_utf16) return words_;
  std::call_once(has_utf16_, [&] {
    Words& both = *(with_utf16_ = std::make_shared<Words>(size_));
    both.reserve(3 * words_->size());
    for (u32 i = 0; i < size_; ++i) {
      const Frame frame = (*this)[i];
      both[i] = u32(both.size());
      append(both, frame);
      append(both, {to_utf16le(frame.head), to_utf16le(frame.tail)});
    }
  });
  return with_utf16_;
}

FrameRange FrameRange::of_one(u32 number, Frame frame) {
  const auto head = u32(frame.head.size()), tail = u32(frame.tail.size());
  return {number,
          1,
          {head, head},
          {tail, tail},
          {head + tail, head + tail},
          quern::is_ascii(frame.head) && quern::is_ascii(frame.tail)};
}

void FrameRange::extend(const FrameRange& next) {
  count += next.count;
  is_ascii &= next.is_ascii;
  for (const auto part : {&FrameRange::head, &FrameRange::tail, &FrameRange::whole})
    this->*part = {std::min((this->*part).shortest, (next.*part).shortest),
                   std::max((this->*part).longest, (next.*part).longest)};
}

void Splice::spell(u64 index, Bytes& candidate) const {
  const u32 fastest = std::min(frames.count, fillers.count);
  u64 frame = index / fastest, filler = index % fastest;
  if (!fillers_are_fastest()) std::swap(frame, filler);
  const Frame around = (*frame_table)[frames.first + frame];
  candidate.assign(around.head).append((*filler_table)[fillers.first + filler].head).append(around.tail);
}

Splice splice_of(const std::shared_ptr<const FrameTable>& frames, const std::shared_ptr<const FrameTable>& fillers) {
  const auto all_of = [](const FrameTable& table) {
    FrameRange range = FrameRange::of_one(0, table[0]);
    for (u32 i = 1; i < table.size(); ++i) range.extend(FrameRange::of_one(i, table[i]));
    return range;
  };
  return {frames, fillers, all_of(*frames), all_of(*fillers)};
}

Splice splice_of(const StringList& texts) {
  static const auto nothing = std::make_shared<const FrameTable>(1, [](u32) { return Frame{}; });
  return splice_of(std::make_shared<FrameTable>(u32(texts.size()), [&](u32 i) { return Frame{texts[i]}; }), nothing);
}

}  // namespace quern::keyspace
