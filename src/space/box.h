// Every space is a sequence of boxes: candidates of one length, in which each choice changes fixed bytes.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "support/big.h"
#include "support/string_list.h"

namespace quern {

constexpr size_t longest_candidate = 16384;

struct RuleGroup;

// A choice among strings of one width, which is XORed into the candidate. So positions may overlap: a word, and
// the case of each of its letters.
struct Position {
  size_t offset, width;
  std::shared_ptr<const Bytes> choices;  // end to end

  size_t end() const { return offset + width; }
  u32 radix() const { return u32(choices->size() / width); }
  std::string_view choice(size_t digit) const { return std::string_view(*choices).substr(digit * width, width); }
  void apply(size_t digit, Bytes& candidate) const;
};

struct Box {
  Bytes base;
  std::vector<Position> positions{};
  Big count = 1;
  std::shared_ptr<const RuleGroup> rules{};  // each is applied to every text that the positions make

  // `choices` is strings of `width` bytes, end to end. It is laid over the base, which grows if need be.
  void add(size_t offset, size_t width, const std::shared_ptr<const Bytes>& choices);
  void append(const Box& other);
};

struct PlacedBox {
  Box box;
  Big first;  // where its candidates start in their space
};

// The alternatives for one part of a candidate.
using Slot = std::shared_ptr<const std::vector<Box>>;

// Strings `first` up to `last` of a list, as one box for each length.
Slot slot_of(const StringList& strings, size_t first, size_t last);

// Every way to fill some slots. Its boxes may be far too many to list, so they are found by arithmetic.
class Product {
 public:
  explicit Product(std::vector<Slot> slots);

  const Big& size() const { return ways_from_.front(); }
  PlacedBox box_at(const Big& index) const;

 private:
  std::vector<Slot> slots_;
  std::vector<Big> ways_from_;  // to fill a slot and all after it
};

// Candidates, numbered box by box. The order inside a box is the planner's choice.
class Space {
 public:
  virtual ~Space() = default;

  virtual Big size() const = 0;
  virtual PlacedBox box_at(const Big& index) const = 0;
  // Whether `box_at` would answer without waiting for a file. Asking sets the reading going.
  virtual bool is_at_hand(const Big& /*index*/) const { return true; }
  // For a space that arrives through a pipe: forgets what is finished, takes in what has come, and says whether
  // more may follow.
  virtual bool grow(const Big& /*finished*/) { return false; }
  // Equal for spaces with the same candidates in the same boxes. Checkpoints rely on it.
  virtual Bytes fingerprint() const = 0;
};

}  // namespace quern
