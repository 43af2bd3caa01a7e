// A string of bytes in a graph. Its words are recorded only when asked for, so a long one can be read in a loop.
// Lengths are words too: staging moves the work on them to wherever they are known.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "ir/value.h"

namespace quern::hash {

using ir::Value;

struct Length {
  Value bytes;
  Value maximum;             // no less than `bytes`, and the same for a whole launch
  size_t shortest, longest;  // what the kernel must allow for

  static Length exactly(ir::Graph& graph, size_t bytes) {
    return {constant(graph, bytes), constant(graph, bytes), bytes, bytes};
  }
};

class SymbolicBytes {
 public:
  // Four bytes, the first one lowest. Any index is allowed, and bytes beyond the ends are zero.
  using Reader = std::function<Value(Value index)>;

  SymbolicBytes(Length length, Reader reader) : length_(length), reader_(std::move(reader)) {}
  // The last word is filled up with zeros.
  SymbolicBytes(const std::vector<Value>& words, size_t bytes);
  SymbolicBytes(ir::Graph& graph, std::string_view literal);

  const Length& length() const { return length_; }
  ir::Graph& graph() const { return length_.bytes.graph(); }
  // From some byte on, a long text may be the same for a whole launch, and have a cheaper reader.
  struct Ending {
    size_t from;
    Reader reader;
  };
  std::optional<Ending> fixed_ending;
  // The texts that it is joined from, if a hash may as well take them one by one. Each has whole units.
  struct Pieces {
    std::vector<SymbolicBytes> all;
    size_t unit_bytes;
  };
  Pieces pieces{};
  bool is_ascii = false;  // for sure
  // The text and then the byte with which most hashes begin their padding, if its maker has that at little cost.
  static constexpr u8 first_padding_byte = 0x80;
  Reader padded{};

  Value word(Value index) const;
  Value word(size_t index) const { return word(constant(graph(), index)); }

 private:
  Length length_;
  Reader reader_;
};

SymbolicBytes operator+(const SymbolicBytes& first, const SymbolicBytes& second);

// For ASCII: each byte, and then a zero.
SymbolicBytes widen(const SymbolicBytes& text);
// Of ASCII letters, among units of one byte or two.
SymbolicBytes change_case(const SymbolicBytes& text, bool to_upper, size_t unit_bytes);
// For a text of a fixed length.
SymbolicBytes hex_of(const SymbolicBytes& text);

// Feeds a state the text's whole units, of one, two or four bytes.
Value fold(const SymbolicBytes& text, size_t unit_bytes, Value state,
           const std::function<Value(Value state, Value unit)>& step);

// The marker byte follows the text, and then zeros until a block ends, with room for the trailer.
struct Padding {
  size_t block_bytes;
  u8 marker;
  size_t trailer_bytes;
};

// Feeds a state the padded text's blocks. `last` is all ones for the last block, and else zero.
using TakeBlock = std::function<void(std::vector<Value>& state, std::vector<Value>& block, Value last)>;
std::vector<Value> absorb(const SymbolicBytes& text, const Padding& padding, std::vector<Value> state,
                          const TakeBlock& take);

}  // namespace quern::hash
