#include "keyspace/typos.h"

#include <algorithm>

#include "base/gcrypt.h"
#include "base/text.h"
#include "keyspace/keyboard.h"

namespace quern::keyspace {
namespace {

constexpr size_t max_held_bytes = 1 << 28, chunk_size = 1 << 12, typed_characters = 95;

using Visit = Listing::Visit;

// Where each character starts, and then the end.
std::vector<size_t> cuts_of(std::string_view text) {
  std::vector<size_t> cuts = {0};
  while (cuts.back() < text.size())
    cuts.push_back(cuts.back() + std::max<size_t>(1, utf8_length(text.substr(cuts.back()))));
  return cuts;
}

// Those that need no other key. There are 3 and 3 for each character, of which some may change nothing.
void for_each_slip(std::string_view text, const Visit& visit) {
  const std::vector<size_t> cuts = cuts_of(text);
  Bytes changed;
  for (const size_t which : {0u, 1u, 2u}) {  // Caps Lock, as on a Mac, and Shift throughout
    changed = text;
    for (char& c : changed)
      c = which == 2 || (std::isalpha(u8(c)) != 0 && (which == 0 || c >= 'a')) ? with_other_shift(c) : c;
    visit(changed);
  }
  for (size_t i = 0; i + 1 < cuts.size(); ++i) {
    const size_t at = cuts[i], next = cuts[i + 1], after = cuts[std::min(i + 2, cuts.size() - 1)];
    (changed = text)[at] = with_other_shift(text[at]);
    visit(changed);
    visit((changed = text).erase(at, next - at));
    visit((changed = text)
              .replace(at, after - at, Bytes(text.substr(next, after - next)).append(text.substr(at, next - at))));
  }
}

// Where any key may stand: in the place of each character, and before each, and at the end.
void for_each_gap(std::string_view text, const std::function<void(Frame gap, std::string_view near)>& visit) {
  const std::vector<size_t> cuts = cuts_of(text);
  for (size_t i = 0; i < cuts.size(); ++i) {
    const std::string_view head = text.substr(0, cuts[i]);
    const std::string_view own = i + 1 < cuts.size() ? text.substr(cuts[i], cuts[i + 1] - cuts[i]) : "";
    visit({head, text.substr(cuts[i])}, own);
    if (!own.empty()) visit({head, text.substr(cuts[i + 1])}, own);
  }
}

class TypoSpace final : public Space {
 public:
  TypoSpace(const StringList& meant, size_t typos)
      : fingerprint_(checksum(fmt::format("typos {} ", typos) + meant.fingerprint())) {
    for (size_t i = 0; i < meant.size(); ++i) held_.add(meant[i]);
    size_t first = 0;
    for (; typos != 0 && fits(first); --typos) add_typos(std::exchange(first, texts().size()));
    if (typos > 1) throw Error("so many typos in so many candidates are too many; give fewer of either");
    for (size_t at = 0; at < texts().size(); at += chunk_size) add_chunk(at, Part::held);
    for (size_t at = first; at < texts().size() && typos != 0; at += chunk_size)
      for (const Part part : {Part::slips, Part::gaps}) add_chunk(at, part);
  }

  Big size() const override { return chunks_.back().end; }
  Bytes fingerprint() const override { return fingerprint_; }

  PlacedMask mask_at(const Big& index) const override {
    const Chunk& chunk = *std::ranges::upper_bound(chunks_, index.get_ui(), {}, &Chunk::end);
    if (std::exchange(last_, &chunk) != &chunk) splice_ = std::make_shared<const Splice>(splice_for(chunk));
    return {{.base = {}, .count = splice_->size(), .splice = splice_}, chunk.end - splice_->size()};
  }

 private:
  enum class Part : u8 { held, slips, gaps };
  struct Chunk {
    size_t first, last;
    Part part;
    u64 end;
  };

  const StringList& texts() const { return held_.list(); }

  bool fits(size_t first) const {
    u64 bytes = 0;
    for (size_t i = first; i < texts().size(); ++i)
      bytes += (2 * texts()[i].size() + 2) * typed_characters * (texts()[i].size() + 16);
    return bytes <= max_held_bytes;
  }

  // The likeliest kinds first: slips, then doubled characters and neighbouring keys, then any key.
  void add_typos(size_t first) {
    const size_t end = texts().size();
    const Bytes any_key = byte_range(' ', '~');
    Bytes text, changed;
    for (size_t i = first; i < end; ++i)
      for_each_slip(text = texts()[i], [&](std::string_view slip) { held_.add(slip); });
    for (const bool is_near : {true, false}) {
      for (size_t i = first; i < end; ++i) {
        for_each_gap(text = texts()[i], [&](Frame gap, std::string_view near) {
          held_.add(changed.assign(gap.head).append(near).append(gap.tail));
          for (const char key : !is_near ? any_key : near.size() == 1 ? neighbours_of(near[0]) : "")
            held_.add(changed.assign(gap.head).append(1, key).append(gap.tail));
        });
      }
    }
  }

  void add_chunk(size_t first, Part part) {
    Chunk chunk{first, std::min(first + chunk_size, texts().size()), part, chunks_.empty() ? 0 : chunks_.back().end};
    for (size_t i = chunk.first; i < chunk.last; ++i) {
      const size_t cuts = part == Part::held ? 0 : cuts_of(texts()[i]).size();
      chunk.end += part == Part::held ? 1 : part == Part::slips ? 3 * cuts : (2 * cuts - 1) * typed_characters;
    }
    chunks_.push_back(chunk);
  }

  Splice splice_for(const Chunk& chunk) const {
    StringList whole;
    std::vector<Frame> gaps;
    for (size_t i = chunk.first; i < chunk.last; ++i) {
      if (chunk.part == Part::held) whole.add(texts()[i]);
      if (chunk.part == Part::slips) for_each_slip(texts()[i], [&](std::string_view slip) { whole.add(slip); });
      if (chunk.part == Part::gaps) for_each_gap(texts()[i], [&](Frame gap, std::string_view) { gaps.push_back(gap); });
    }
    if (gaps.empty()) return splice_of(whole);
    const Bytes keys = byte_range(' ', '~');
    return splice_of(std::make_shared<FrameTable>(u32(gaps.size()), [&](u32 i) { return gaps[i]; }),
                     std::make_shared<FrameTable>(u32(keys.size()), [&](u32 i) {
                       return Frame{{&keys[i], 1}};
                     }));
  }

  Bytes fingerprint_;
  StringSet held_;
  std::vector<Chunk> chunks_;
  mutable const Chunk* last_ = nullptr;
  mutable std::shared_ptr<const Splice> splice_;
};

}  // namespace

std::shared_ptr<Space> with_typos(const StringList& meant, size_t typos) {
  return std::make_shared<TypoSpace>(meant, typos);
}

}  // namespace quern::keyspace
