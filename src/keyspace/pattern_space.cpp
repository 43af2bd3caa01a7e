#include "keyspace/pattern_space.h"

#include <algorithm>
#include <span>

#include "base/error.h"
#include "base/gcrypt.h"

namespace quern::keyspace {
namespace {

Big power(size_t base, size_t exponent) {
  Big result;
  mpz_ui_pow_ui(result.get_mpz_t(), base, exponent);
  return result;
}

std::vector<size_t> digits_of(Big offset, const std::vector<const Element*>& positions) {
  std::vector<size_t> digits(positions.size());
  for (size_t i = digits.size(); i-- > 0;) digits[i] = take_digit(offset, positions[i]->radix());
  return digits;
}

// The lowest index from `lowest` on at which some positions spell a text, where they cover `place`.
std::optional<Big> first_match(std::span<const Element* const> positions, std::string_view text, const Interval& place,
                               const Big& lowest) {
  if (place.end <= lowest || (positions.empty() && !text.empty())) return std::nullopt;
  if (positions.empty()) return place.begin;
  const StringList& choices = *positions[0]->choices;
  const Big step = place.size() / choices.size();
  for (size_t digit = 0; digit < choices.size(); ++digit) {
    if (!text.starts_with(choices[digit])) continue;
    const Big begin = place.begin + step * digit;
    if (auto index =
            first_match(positions.subspan(1), text.substr(choices[digit].size()), {begin, begin + step}, lowest))
      return index;
  }
  return std::nullopt;
}

}  // namespace

Interval Range::within(const Big& size) const {
  const Big begin = std::min(skip, size);
  return {begin, limit ? std::min(Big(begin + *limit), size) : size};
}

PatternSpace::Counted::Counted(Pattern parsed) : pattern(std::move(parsed)) {
  for (const Element& element : pattern) {
    const size_t radix = element.radix(), lengths = element.maximum - element.minimum + 1;
    required *= power(radix, element.minimum);
    if (lengths > 1 && radix != 0) size *= radix == 1 ? Big(lengths) : Big((power(radix, lengths) - 1) / (radix - 1));
  }
  size *= required;
}

const PatternSpace::Ways& PatternSpace::ways_of(size_t number) const {
  if (pattern_with_ways_ == number) return ways_;
  const Pattern& pattern = patterns_[number].pattern;
  pattern_with_ways_.reset();
  ways_ = {{1}};
  for (size_t e = pattern.size(); e-- > 0;) {
    const size_t radix = pattern[e].radix(), optional = pattern[e].maximum - pattern[e].minimum;
    if (optional == 0) continue;
    // here[r] is the sum of radix^k * later[r - k] over k, kept as a sliding window.
    const std::vector<Big>& later = ways_.back();
    const Big leaving = power(radix, optional + 1);
    std::vector<Big> here(later.size() + optional);
    for (size_t r = 0; r < here.size(); ++r) {
      if (r > 0) here[r] = here[r - 1] * radix;
      if (r < later.size()) here[r] += later[r];
      if (r > optional) here[r] -= leaving * later[r - optional - 1];
    }
    ways_.push_back(std::move(here));
  }
  std::ranges::reverse(ways_);
  pattern_with_ways_ = number;
  return ways_;
}

PatternSpace::PatternSpace(std::vector<Pattern> patterns, const Range& range) {
  Big total = 0;
  for (Pattern& pattern : patterns) {
    total += patterns_.emplace_back(std::move(pattern)).size;
    patterns_.back().end = total;
  }
  range_ = range.within(total);
}

PatternSpace::Shape PatternSpace::shape_at(const Big& public_index) const {
  const auto counted = std::ranges::upper_bound(patterns_, public_index, {}, &Counted::end);
  require(counted != patterns_.end(), "an index is beyond its space");
  Big first = counted->end - counted->size;
  const auto holds_index = [&](const Big& count) {
    if (public_index < first + count) return true;
    first += count;
    return false;
  };

  const Ways& ways = ways_of(size_t(counted - patterns_.begin()));
  Big count = counted->required;
  size_t left = 0;
  while (!holds_index(count * ways[0][left])) ++left;
  Shape shape;
  for (size_t next = 1; const Element& element : counted->pattern) {
    size_t repeats = element.minimum;
    if (element.maximum != element.minimum) {
      const std::vector<Big>& later = ways[next++];
      for (; left >= later.size() || !holds_index(count * later[left]); --left, ++repeats) count *= element.radix();
    }
    shape.positions.insert(shape.positions.end(), repeats, &element);
  }
  shape.place = {first, first + count};
  return shape;
}

Slot PatternSpace::slot_for(const Element& element, size_t first, size_t last) const {
  if (element.list) return element.list->chunk_at(first)->slot_of(first, last);
  const StringList& choices = *element.choices;
  if (last - first != choices.size()) return slot_of(choices, first, last);
  Slot& whole = whole_slots_[&choices];
  if (!whole) whole = slot_of(choices, first, last);
  return whole;
}

// The range cuts a shape into pieces that each fix some positions, restrict the next, and leave the rest whole.
// A piece goes through its streamed list chunk by chunk.
bool PatternSpace::find_product(const Big& public_index, bool may_wait) const {
  if (product_place_.contains(public_index)) return true;
  const Shape shape = shape_at(public_index);
  Interval piece = shape.place;
  std::vector<std::pair<size_t, size_t>> digits;
  for (const Element* element : shape.positions) {
    size_t first = 0, last = element->radix();
    if (piece.begin < range_.begin || piece.end > range_.end) {
      const Big step = piece.size() / element->radix();
      const size_t digit = Big((public_index - piece.begin) / step).get_ui();
      if (piece.begin < range_.begin) first = Big((range_.begin - piece.begin + step - 1) / step).get_ui();
      last = at_most((range_.end - piece.begin) / step, last);
      if (digit < first || digit >= last) std::tie(first, last) = std::pair(digit, digit + 1);
      piece = {piece.begin + step * first, piece.begin + step * last};
    }
    digits.emplace_back(first, last);
  }
  std::vector<Slot> slots;
  for (const Element* element : shape.positions) {
    auto [first, last] = digits[slots.size()];
    if (element->list && element->list->is_streamed()) {
      const Big step = piece.size() / (last - first), origin = piece.begin - step * first;
      const size_t word = Big((public_index - origin) / step).get_ui();
      if (!may_wait && !element->list->is_at_hand(word)) return false;
      const auto chunk = element->list->chunk_at(word);
      std::tie(first, last) = std::pair(std::max(first, chunk->first()), std::min(last, chunk->end()));
      piece = {origin + step * first, origin + step * last};
    }
    slots.push_back(slot_for(*element, first, last));
  }
  product_.emplace(std::move(slots));
  product_place_ = piece;
  return true;
}

PlacedMask PatternSpace::mask_at(const Big& index) const {
  const Big public_index = range_.begin + index;
  find_product(public_index, true);
  PlacedMask found = product_->mask_at(public_index - product_place_.begin);
  found.first += product_place_.begin - range_.begin;
  return found;
}

Bytes PatternSpace::fingerprint() const {
  std::map<const StringList*, Bytes> known;
  Bytes description = fmt::format("patterns {} {}", range_.begin.get_str(), range_.end.get_str());
  for (const Counted& counted : patterns_) {
    description += '\n';
    for (const Element& element : counted.pattern) {
      Bytes& choices = known[element.choices.get()];
      if (choices.empty() || element.list)
        choices = element.list ? element.list->fingerprint() : element.choices->fingerprint();
      description += fmt::format("{} {} {}", element.minimum, element.maximum, choices);
    }
  }
  return checksum(description);
}

Big PatternSpace::first_index_of(std::string_view candidate) const {
  for (Big at = range_.begin; at < range_.end;) {
    const Shape shape = shape_at(at);
    if (const auto index = first_match(shape.positions, candidate, shape.place, range_.begin))
      return *index - range_.begin;
    at = shape.place.end;
  }
  throw Error("a saved hit is none of the candidates; start again with --fresh");
}

// It ends where a streamed list would need its next chunk.
std::optional<Listing> PatternSpace::find_listing(const Big& index, u64 max_count, bool may_wait) const {
  struct Wheel {
    Strings choices;
    size_t digit;
  };
  const Shape shape = shape_at(range_.begin + index);
  const Big offset = range_.begin + index - shape.place.begin;
  const std::vector<size_t> digits = digits_of(offset, shape.positions);
  u64 count = at_most(std::min(shape.place.end, range_.end) - range_.begin - index, max_count);
  std::vector<Wheel> wheels;
  size_t longest = 0;
  for (Big step = shape.place.size(); const Element* element : shape.positions) {
    const size_t digit = digits[wheels.size()];
    step /= element->radix();
    longest += element->longest();
    if (element->list && !may_wait && !element->list->is_at_hand(digit)) return std::nullopt;
    const std::shared_ptr<const Chunk> chunk = element->list ? element->list->chunk_at(digit) : nullptr;
    wheels.push_back(chunk ? Wheel{Strings(chunk, &chunk->words()), digit - chunk->first()}
                           : Wheel{element->choices, digit});
    if (chunk && chunk->words().size() != element->radix())
      count = at_most(step * (chunk->end() - digit) - offset % step, count);
  }
  const auto visit_all = [first = std::move(wheels), count, longest](const Listing::Visit& visit) {
    std::vector<Wheel> own = first;
    std::vector<size_t> starts(own.size() + 1);
    Bytes text(longest, '\0');
    for (u64 n = 0, changed = 0; n < count; ++n) {
      for (size_t i = changed; i < own.size(); ++i) {
        starts[i + 1] = starts[i];
        for (const char byte : (*own[i].choices)[own[i].digit]) text[starts[i + 1]++] = byte;
      }
      visit({text.data(), starts.back()});
      for (changed = own.size(); changed > 0;) {
        --changed;
        if (++own[changed].digit < own[changed].choices->size()) break;
        own[changed].digit = 0;
      }
    }
  };
  return Listing{count, longest, visit_all};
}

void PatternSpace::list(const std::function<void(std::string_view)>& visit) const {
  for (Big at = 0; at < size();) {
    const Listing listing = find_listing(at, u64(1) << 32, true).value();
    listing.visit_all(visit);
    at += listing.count;
  }
}

}  // namespace quern::keyspace
