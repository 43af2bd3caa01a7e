// The candidates of some patterns, in the public order: patterns as given; within one, fewest repeats in all first,
// then the leftmost repeat shortest; then the last position fastest.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "keyspace/mask.h"
#include "keyspace/pattern.h"

namespace quern::keyspace {

// --skip and --limit.
struct Range {
  Big skip = 0;
  std::optional<Big> limit{};

  Interval within(const Big& size) const;
};

class PatternSpace final : public Space {
 public:
  // In each pattern, at most one position may draw on a list that is streamed.
  explicit PatternSpace(std::vector<Pattern> patterns, const Range& range = {});

  Big size() const override { return range_.size(); }
  // A mask holds the same candidates as that stretch of the public order, unless their lengths differ.
  PlacedMask mask_at(const Big& index) const override;
  bool is_at_hand(const Big& index) const override { return find_product(range_.begin + index, false); }
  std::optional<Listing> listing(const Big& index, u64 max_count) const override {
    return find_listing(index, max_count, false);
  }
  Bytes fingerprint() const override;

  // In the order of `list`, for a candidate that is there. Lists must be in `choices`.
  Big first_index_of(std::string_view candidate) const;
  void list(const std::function<void(std::string_view)>& visit) const;

 private:
  struct Counted {
    explicit Counted(Pattern parsed);

    Pattern pattern;
    Big required = 1;       // ways to fill the repeats that every candidate has
    Big size = 1, end = 0;  // in the public order
  };

  // [e][r]: ways for a pattern's e-th element that has optional repeats, and the later ones, to add r of them.
  using Ways = std::vector<std::vector<Big>>;

  // A pattern with each of its repeats decided, and its place in the public order.
  struct Shape {
    std::vector<const Element*> positions;
    Interval place;
  };

  const Ways& ways_of(size_t number) const;
  Shape shape_at(const Big& public_index) const;
  std::optional<Listing> find_listing(const Big& index, u64 max_count, bool may_wait) const;
  bool find_product(const Big& public_index, bool may_wait) const;
  Slot slot_for(const Element& element, size_t first, size_t last) const;

  std::vector<Counted> patterns_;
  Interval range_;

  // One pattern's can take hundreds of megabytes.
  mutable std::optional<size_t> pattern_with_ways_;
  mutable Ways ways_;
  // Grouping a long word list by length is slow, and searches ask for one mask after the other.
  mutable std::map<const StringList*, Slot> whole_slots_;
  mutable std::optional<Product> product_;
  mutable Interval product_place_;
};

}  // namespace quern::keyspace
