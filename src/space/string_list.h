#pragma once

#include <string_view>
#include <vector>

#include "support/files.h"

namespace quern {

constexpr size_t longest_candidate = 16384;

// Strings in one piece of memory: a character set, or a list of words.
class StringList {
 public:
  void add(std::string_view text) {
    bytes_ += text;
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

// One word a line, in the file's order. Empty lines are skipped, and $HEX[...] is decoded.
StringList read_word_list(const Path& path);

}  // namespace quern
