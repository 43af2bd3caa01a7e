// A string of bytes in a graph. Its words are recorded only when asked for, so a long one can be read in a loop.
// Lengths are words too: staging moves the work on them to wherever they are known.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "graph/word.h"

namespace quern {

struct Length {
  Word bytes;
  Word most;                 // no less than `bytes`, and the same for a whole launch
  size_t shortest, longest;  // what the kernel must allow for

  static Length exactly(Graph& graph, size_t bytes) {
    return {constant(graph, bytes), constant(graph, bytes), bytes, bytes};
  }
};

class Text {
 public:
  // Four bytes, the first one lowest. Any index is allowed, and bytes beyond the ends are zero.
  using Reader = std::function<Word(Word index)>;

  Text(Length length, Reader reader) : length_(length), reader_(std::move(reader)) {}
  // The last word is filled up with zeros.
  Text(const std::vector<Word>& words, size_t bytes);
  Text(Graph& graph, std::string_view literal);

  const Length& length() const { return length_; }
  Graph& graph() const { return length_.bytes.graph(); }
  // From some byte on, a long text may be the same for a whole launch, and have a cheaper reader.
  struct Ending {
    size_t from;
    Reader reader;
  };
  std::optional<Ending> fixed_ending;

  Word word(Word index) const;
  Word word(size_t index) const { return word(constant(graph(), index)); }

 private:
  Length length_;
  Reader reader_;
};

Text operator+(const Text& first, const Text& second);

// Each byte, and then a zero.
Text widen(const Text& text);
// Of ASCII letters, among units of one byte or two.
Text change_case(const Text& text, bool to_upper, size_t unit_bytes);
// For a text of a fixed length.
Text hex_of(const Text& text);

// Feeds a state the text's whole units, of one, two or four bytes.
Word fold(const Text& text, size_t unit_bytes, Word state, const std::function<Word(Word state, Word unit)>& step);

// The marker byte follows the text, and then zeros until a block ends, with room for the trailer.
struct Padding {
  size_t block_bytes;
  u8 marker;
  size_t trailer_bytes;
};

// Feeds a state the padded text's blocks. `last` is all ones for the last block, and else zero.
using TakeBlock = std::function<void(std::vector<Word>& state, std::vector<Word>& block, Word last)>;
std::vector<Word> absorb(const Text& text, const Padding& padding, std::vector<Word> state, const TakeBlock& take);

}  // namespace quern
