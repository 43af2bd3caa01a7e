// Many strings in one piece of memory, of at most 4 GiB.
#pragma once

#include <optional>
#include <string_view>

#include "base/error.h"
#include "base/types.h"

namespace quern {

class StringList {
 public:
  void add(std::string_view text) {
    if (text.size() != longest_ && ends_.empty()) note_ends();
    bytes_ += text;
    if (bytes_.size() > ~u32(0)) refuse();
    if (size_++ != 0 && (text.size() != longest_ || !ends_.empty())) ends_.push_back(u32(bytes_.size()));
    longest_ = std::max(longest_, text.size());
  }
  void reserve(size_t bytes);

  size_t size() const { return size_; }
  size_t longest() const { return longest_; }
  std::string_view operator[](size_t i) const {
    if (ends_.empty()) return {bytes_.data() + i * longest_, longest_};
    const size_t begin = i == 0 ? 0 : ends_[i - 1];
    return {bytes_.data() + begin, ends_[i] - begin};
  }
  std::string_view joined() const { return bytes_; }

  Bytes fingerprint() const;

 private:
  void note_ends();
  [[noreturn]] static void refuse();

  Bytes bytes_;
  Words ends_;  // empty while all have one length
  size_t size_ = 0, longest_ = 0;
};

// Each string once, numbered in the order of their arrival. Equal strings with different tags count as different.
class StringSet {
 public:
  u32 add(std::string_view text, u32 tag = 0);
  // Strings of one width, end to end. In a large set this is several times as fast.
  void add_each(std::string_view texts, size_t width, u32 tag);
  void reserve(size_t count, size_t width);
  std::optional<u32> find(std::string_view text, u32 tag = 0) const;

  const StringList& list() const { return list_; }
  u32 size() const { return u32(list_.size()); }
  std::string_view operator[](size_t i) const { return list_[i]; }
  u32 tag(size_t i) const { return i < tags_.size() ? tags_[i] : 0; }

  // That of a list in which each string follows its tag.
  Bytes fingerprint() const;

 private:
  u32 number_bits() const { return u32(slots_.size() - 1); }
  size_t slot_for(std::string_view text, u32 tag, u64 hash) const;
  u32 insert(std::string_view text, u32 tag, u64 hash);
  void make_room(size_t count);

  StringList list_;
  Words tags_;               // up to the last that is not 0
  Words slots_ = Words(16);  // a string's number plus one, and in the bits above that some of its hash
};

}  // namespace quern
