// Reads a word list in chunks. One thread reads ahead, and each chunk is parsed on a thread of its own.
// A caller's words are fetched only by `next`, on the thread that calls it.
#pragma once

#include <functional>

#include "base/background.h"
#include "keyspace/word_list.h"
#include "keyspace/word_rule.h"

namespace quern::keyspace {

struct WordSource {
  Path path;
  bool hex = false;  // each line is hex
  WordRule rule{};
  bool decodes = true;  // $HEX[...]
  Edition edition = Edition::current;
  NextWord next_word{};  // in place of a file, which `path` then only names
  bool is_known_as_sound = false;
};

// The lines that hold no word that can be tried: those of over 256 bytes, and with `hex` those that are not hex.
struct Skipped {
  u64 lines = 0, first_line = 0;
  u64 zero_lines = 0;  // these are tried, but look like UTF-16
};

struct Block {
  size_t words = 0, longest = 0, lines = 0;
  bool has_inner_cr = false;  // which the first edition took for a line's end
  Skipped skipped{};
  Bytes checksum{};
  std::shared_ptr<const Chunk> chunk{};
};

class WordReader {
 public:
  // Block `number`'s first word; or nothing if the block should only be counted.
  using FirstWord = std::function<std::optional<size_t>(size_t number)>;

  WordReader(const WordSource& source, size_t first_block, FirstWord first_word);
  WordReader(const WordReader&) = delete;
  WordReader& operator=(const WordReader&) = delete;
  ~WordReader();

  // Whether `next` would answer at once.
  bool is_ready() const;
  // Nothing at the end of the list.
  std::optional<Block> next();
  size_t next_number() const { return next_number_; }
  // In the blocks so far.
  const Skipped& skipped() const { return skipped_; }

 private:
  struct Queue;

  std::optional<Block> next_from_file();
  std::optional<Block> next_from_caller();

  std::shared_ptr<Queue> queue_;
  WordSource source_;
  size_t next_number_, lines_ = 0;
  Skipped skipped_;
  std::optional<Background<void>> reading_;
};

}  // namespace quern::keyspace
