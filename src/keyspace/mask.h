// Every space is a sequence of masks: candidates of one length, in which each choice changes fixed bytes.
#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "base/big.h"
#include "base/string_list.h"
#include "keyspace/splice.h"

namespace quern::keyspace {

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

struct Mask {
  Bytes base;
  std::vector<Position> positions{};
  Big count = 1;
  std::shared_ptr<const RuleGroup> rules{};  // each is applied to every text that the positions make
  std::shared_ptr<const Splice> splice{};    // takes the place of all but the count

  // `choices` is strings of `width` bytes, end to end. It is laid over the base, which grows if need be.
  void add(size_t offset, size_t width, const std::shared_ptr<const Bytes>& choices);
  void append(const Mask& other);
};

struct PlacedMask {
  Mask mask;
  Big first;  // where its candidates start in their space
};

// Candidates that follow each other. It owns what it needs, so any thread may go through it.
struct Listing {
  using Visit = std::function<void(std::string_view candidate)>;

  u64 count;
  size_t longest;  // none is longer
  std::function<void(const Visit& visit)> visit_all;
};

// From a space's `index` on: the mask's rules change fastest, and then its positions, from the first to the last.
Listing listing_of(const PlacedMask& placed, const Big& index, u64 max_count);

// The alternatives for one part of a candidate.
using Slot = std::shared_ptr<const std::vector<Mask>>;

// Strings `first` up to `last` of a list, as one mask for each length.
Slot slot_of(const StringList& strings, size_t first, size_t last);

// Every way to fill some slots. Its masks may be far too many to list, so they are found by arithmetic.
class Product {
 public:
  explicit Product(std::vector<Slot> slots);

  const Big& size() const { return ways_from_.front(); }
  PlacedMask mask_at(const Big& index) const;

 private:
  std::vector<Slot> slots_;
  std::vector<Big> ways_from_;  // to fill a slot and all after it
};

// Candidates, numbered mask by mask. The order inside a mask is the planner's choice.
class Space {
 public:
  virtual ~Space() = default;

  virtual Big size() const = 0;
  virtual PlacedMask mask_at(const Big& index) const = 0;
  // In the public order, if the space has one. Nothing while a file is being read.
  virtual std::optional<Listing> listing(const Big& index, u64 max_count) const {
    return listing_of(mask_at(index), index, max_count);
  }
  // Whether `mask_at` would answer without waiting for a file. Asking sets the reading going.
  virtual bool is_at_hand(const Big& /*index*/) const { return true; }
  // For a space that arrives through a pipe: forgets what is finished, takes in what has come, and says whether
  // more may follow.
  virtual bool grow(const Big& /*finished*/) { return false; }
  // Equal for spaces with the same candidates in the same masks. Checkpoints rely on it.
  virtual Bytes fingerprint() const = 0;
};

}  // namespace quern::keyspace
