// A word list of any size. It is read once to be counted, and then again, a few chunks at a time.
#pragma once

#include <deque>

#include "keyspace/word_reader.h"

namespace quern::keyspace {

class WordFile final : public WordList {
 public:
  explicit WordFile(WordSource source);

  size_t size() const override { return firsts_.back(); }
  size_t longest() const override { return longest_; }
  Bytes fingerprint() const override { return fingerprint_; }
  const Skipped& skipped() const { return skipped_; }

  bool is_streamed() const override { return true; }
  bool is_at_hand(size_t word) override { return find(word, false) != nullptr; }
  std::shared_ptr<const Chunk> chunk_at(size_t word) override { return find(word, true); }

 private:
  std::shared_ptr<const Chunk> find(size_t word, bool may_wait);

  WordSource source_;
  std::vector<size_t> firsts_ = {0};  // of each block, and then the end
  std::vector<Bytes> checksums_;
  size_t longest_ = 0;
  Skipped skipped_;
  Bytes fingerprint_;

  std::optional<WordReader> reader_;
  // Of all files, so that memory does not grow with their number.
  static inline thread_local std::deque<std::pair<Bytes, std::shared_ptr<const Chunk>>> recent;
};

}  // namespace quern::keyspace
