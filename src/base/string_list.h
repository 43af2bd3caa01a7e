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
    bytes_ += text;
    if (bytes_.size() > ~u32(0)) throw Error("a list is larger than the 4 GiB that can be held; split it");
    ends_.push_back(u32(bytes_.size()));
    longest_ = std::max(longest_, text.size());
  }

  size_t size() const { return ends_.size(); }
  size_t longest() const { return longest_; }
  std::string_view operator[](size_t i) const {
    const size_t begin = i == 0 ? 0 : ends_[i - 1];
    return std::string_view(bytes_).substr(begin, ends_[i] - begin);
  }

  Bytes fingerprint() const;

 private:
  Bytes bytes_;
  Words ends_;
  size_t longest_ = 0;
};

// Each string once, numbered in the order of their arrival.
class StringSet {
 public:
  u32 add(std::string_view text);
  std::optional<u32> find(std::string_view text) const;

  const StringList& list() const { return list_; }

 private:
  size_t slot_for(std::string_view text) const;

  StringList list_;
  Words slots_ = Words(16);  // a string's number plus one
};

}  // namespace quern
