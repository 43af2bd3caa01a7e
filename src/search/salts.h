#pragma once

#include <algorithm>
#include <memory>

#include "base/text.h"
#include "hash/expression.h"

namespace quern::search {

// Salts that one launch can take together: they have one length, and one length in UTF-16. Without any salt to
// speak of, it is one empty salt.
class Salts {
 public:
  explicit Salts(const hash::Salt& first = {})
      : length_(first.bytes.size()), wide_length_(to_utf16le(first.bytes).size()) {
    add(first.bytes);
  }

  void add(std::string_view bytes) {
    const size_t start = table_->size();
    table_->resize(start + words_each());
    char* const entry = reinterpret_cast<char*>(table_->data() + start);
    std::ranges::copy(bytes, entry);
    std::ranges::copy(to_utf16le(bytes), entry + round_up<size_t>(length_, 4));
    ++size_;
  }

  u32 size() const { return size_; }
  size_t length() const { return length_; }
  size_t wide_length() const { return wide_length_; }
  size_t words_each() const { return divide_up<size_t>(length(), 4) + divide_up<size_t>(wide_length_, 4); }
  // Each salt, and then its UTF-16, in whole words.
  std::shared_ptr<const Words> table() const { return table_; }

  hash::Salt operator[](size_t i) const {
    const auto first = table_->begin() + std::ptrdiff_t(i * words_each());
    return {to_little_endian({first, first + std::ptrdiff_t(words_each())}).substr(0, length())};
  }

  // A job with very many lengths has one kernel for each 64. Then this counts all its salts that share the kernel.
  size_t sharing_a_kernel = 0;
  bool is_one_of_many_lengths() const { return sharing_a_kernel != 0; }

 private:
  size_t length_, wide_length_;
  u32 size_ = 0;
  std::shared_ptr<Words> table_ = std::make_shared<Words>();
};

}  // namespace quern::search
