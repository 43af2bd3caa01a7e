// Word lists: one word a line, in the file's order. An empty line is the empty word, and $HEX[...] is decoded.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/files.h"
#include "base/unpacker.h"
#include "keyspace/mask.h"

namespace quern::keyspace {

using Strings = std::shared_ptr<const StringList>;

// Gives the next word of a list, or returns false at its end.
using NextWord = std::function<bool(std::string& word)>;

// Each empty word takes a launch of its own, so a chunk keeps only this many. More would only be repeats.
constexpr size_t max_empty_words = 100;

// All of a list, for patterns that hold it in memory. A word longer than a candidate may be is an error.
StringList read_word_list(const Path& path, Edition edition = Edition::current);

// Some of a list's words, grouped for the device. Words are numbered as in the whole list.
class Chunk {
 public:
  // A mask holds words of one length that are all ASCII or all not, and at most `mask_words` of them.
  Chunk(StringList words, size_t first, size_t mask_words = ~size_t(0));

  size_t first() const { return first_; }
  size_t end() const { return first_ + words_.size(); }
  bool holds(size_t word) const { return word - first_ < words_.size(); }
  std::string_view operator[](size_t word) const { return words_[word - first_]; }
  const StringList& words() const { return words_; }

  Slot slot_of(size_t first, size_t last) const;

 private:
  StringList words_;
  size_t first_, mask_words_;
  Slot whole_;
};

class WordList {
 public:
  virtual ~WordList() = default;

  virtual size_t size() const = 0;
  virtual size_t longest() const = 0;
  virtual Bytes fingerprint() const = 0;

  // A list that is not streamed is one chunk.
  virtual bool is_streamed() const { return false; }
  virtual bool is_at_hand(size_t /*word*/) { return true; }
  virtual std::shared_ptr<const Chunk> chunk_at(size_t word) = 0;
};

std::shared_ptr<WordList> list_of(std::shared_ptr<const Chunk> only);

// In memory, in masks small enough to be a grid's columns.
std::shared_ptr<WordList> hold(StringList words);
std::shared_ptr<WordList> hold(WordList& list);

}  // namespace quern::keyspace
