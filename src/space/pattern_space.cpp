#include "space/pattern_space.h"

#include <algorithm>

#include "support/error.h"
#include "support/gcrypt.h"

namespace quern {
namespace {

Big power(size_t base, size_t exponent) {
  Big result;
  mpz_ui_pow_ui(result.get_mpz_t(), base, exponent);
  return result;
}

std::vector<size_t> digits_of(Big offset, const std::vector<const StringList*>& positions) {
  std::vector<size_t> digits(positions.size());
  for (size_t i = digits.size(); i-- > 0;) digits[i] = take_digit(offset, positions[i]->size());
  return digits;
}

}  // namespace

Interval Range::within(const Big& size) const {
  const Big begin = std::min(skip, size);
  return {begin, limit ? std::min(Big(begin + *limit), size) : size};
}

PatternSpace::Counted::Counted(Pattern parsed) : pattern(std::move(parsed)), ways{{1}} {
  for (size_t e = pattern.size(); e-- > 0;) {
    const size_t radix = pattern[e].choices->size(), optional = pattern[e].most - pattern[e].fewest;
    required *= power(radix, pattern[e].fewest);
    if (optional == 0) continue;
    // here[r] is the sum of radix^k * later[r - k] over k, kept as a sliding window.
    const std::vector<Big>& later = ways.back();
    const Big leaving = power(radix, optional + 1);
    std::vector<Big> here(later.size() + optional);
    for (size_t r = 0; r < here.size(); ++r) {
      if (r > 0) here[r] = here[r - 1] * radix;
      if (r < later.size()) here[r] += later[r];
      if (r > optional) here[r] -= leaving * later[r - optional - 1];
    }
    ways.push_back(std::move(here));
  }
  std::ranges::reverse(ways);
  for (const Big& count : ways.front()) size += required * count;
}

PatternSpace::PatternSpace(std::vector<Pattern> patterns, const Range& range) {
  Big total = 0;
  for (Pattern& pattern : patterns) total += patterns_.emplace_back(std::move(pattern)).size;
  range_ = range.within(total);
}

PatternSpace::Shape PatternSpace::shape_at(const Big& public_index) const {
  Big first = 0;
  const auto holds_index = [&](const Big& count) {
    if (public_index < first + count) return true;
    first += count;
    return false;
  };
  const auto counted = std::ranges::find_if(patterns_, holds_index, &Counted::size);
  require(counted != patterns_.end(), "an index is beyond its space");

  Big count = counted->required;
  size_t left = 0;
  while (!holds_index(count * counted->ways[0][left])) ++left;
  Shape shape;
  for (size_t next = 1; const Element& element : counted->pattern) {
    size_t repeats = element.fewest;
    if (element.most != element.fewest) {
      const std::vector<Big>& later = counted->ways[next++];
      for (; left >= later.size() || !holds_index(count * later[left]); --left, ++repeats)
        count *= element.choices->size();
    }
    shape.positions.insert(shape.positions.end(), repeats, element.choices.get());
  }
  shape.place = {first, first + count};
  return shape;
}

// The range cuts a shape into pieces that each fix some positions, restrict the next, and leave the rest whole.
void PatternSpace::find_product(const Big& public_index) const {
  const Shape shape = shape_at(public_index);
  Interval piece = shape.place;
  std::vector<Slot> slots;
  for (const StringList* choices : shape.positions) {
    size_t first = 0, last = choices->size();
    if (piece.begin < range_.begin || piece.end > range_.end) {
      const Big step = piece.size() / choices->size();
      const size_t digit = Big((public_index - piece.begin) / step).get_ui();
      if (piece.begin < range_.begin) first = Big((range_.begin - piece.begin + step - 1) / step).get_ui();
      last = at_most((range_.end - piece.begin) / step, last);
      if (digit < first || digit >= last) std::tie(first, last) = std::pair(digit, digit + 1);
      piece = {piece.begin + step * first, piece.begin + step * last};
    }
    const bool whole = last - first == choices->size();
    if (whole && !whole_slots_.contains(choices)) whole_slots_[choices] = slot_of(*choices, first, last);
    slots.push_back(whole ? whole_slots_[choices] : slot_of(*choices, first, last));
  }
  product_.emplace(std::move(slots));
  product_place_ = piece;
}

PlacedBox PatternSpace::box_at(const Big& index) const {
  const Big public_index = range_.begin + index;
  if (!product_place_.contains(public_index)) find_product(public_index);
  PlacedBox found = product_->box_at(public_index - product_place_.begin);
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
      if (choices.empty()) choices = element.choices->fingerprint();
      description += fmt::format("{} {} {}", element.fewest, element.most, choices);
    }
  }
  return checksum(description);
}

void PatternSpace::list(const std::function<void(std::string_view)>& visit) const {
  for (Big at = range_.begin; at < range_.end;) {
    const Shape shape = shape_at(at);
    const auto& positions = shape.positions;
    std::vector<size_t> digits = digits_of(at - shape.place.begin, positions), starts(positions.size() + 1);
    const u64 count = at_most(std::min(shape.place.end, range_.end) - at, u64(1) << 32);
    Bytes text;
    size_t changed = 0;
    for (u64 n = 0; n < count; ++n) {
      text.resize(starts[changed]);
      for (size_t i = changed; i < positions.size(); ++i) starts[i + 1] = (text += (*positions[i])[digits[i]]).size();
      visit(text);
      for (changed = positions.size(); changed > 0;) {
        --changed;
        if (++digits[changed] < positions[changed]->size()) break;
        digits[changed] = 0;
      }
    }
    at += count;
  }
}

}  // namespace quern
