#include "keyspace/mask.h"

#include <map>

#include "keyspace/rules.h"

namespace quern::keyspace {

void Position::apply(size_t digit, Bytes& candidate) const {
  for (size_t at = offset; const char byte : choice(digit)) candidate[at++] ^= byte;
}

void Mask::add(size_t offset, size_t width, const std::shared_ptr<const Bytes>& choices) {
  const Position position{offset, width, choices};
  base.resize(std::max(base.size(), position.end()));
  if (position.radix() == 1)
    position.apply(0, base);
  else
    positions.push_back(position);
  count *= position.radix();
}

void Mask::append(const Mask& other) {
  for (const Position& position : other.positions)
    positions.push_back({base.size() + position.offset, position.width, position.choices});
  base += other.base;
  count *= other.count;
}

Listing listing_of(const PlacedMask& placed, const Big& index, u64 max_count) {
  const u64 count = at_most(placed.first + placed.mask.count - index, max_count);
  if (const auto splice = placed.mask.splice)
    return {count, splice->longest(), [=, first = Big(index - placed.first).get_ui()](const Listing::Visit& visit) {
              Bytes text;
              for (u64 n = first; n < first + count; ++n) splice->spell(n, text), visit(text);
            }};
  const auto visit_all = [mask = placed.mask, first = Big(index - placed.first), count](const Listing::Visit& visit) {
    for (u64 n = 0; n < count; ++n) {
      Big digits = first + n;
      const u64 rule = mask.rules ? take_digit(digits, mask.rules->starts.size()) : 0;
      Bytes text = mask.base;
      for (const Position& position : mask.positions) position.apply(take_digit(digits, position.radix()), text);
      visit(mask.rules ? mask.rules->set->apply(mask.rules->starts[rule], text) : text);
    }
  };
  return {count, placed.mask.rules ? placed.mask.rules->longest_result : placed.mask.base.size(), visit_all};
}

Slot slot_of(const StringList& strings, size_t first, size_t last) {
  std::vector<Mask> masks;
  std::map<size_t, Bytes> by_length;
  for (size_t i = first; i < last; ++i) {
    if (strings[i].empty())
      masks.emplace_back();
    else
      by_length[strings[i].size()] += strings[i];
  }
  for (auto& [length, choices] : by_length)
    masks.emplace_back().add(0, length, std::make_shared<Bytes>(std::move(choices)));
  return std::make_shared<std::vector<Mask>>(std::move(masks));
}

Product::Product(std::vector<Slot> slots) : slots_(std::move(slots)), ways_from_(slots_.size() + 1, 1) {
  for (size_t i = slots_.size(); i-- > 0;) {
    Big ways = 0;
    for (const Mask& mask : *slots_[i]) ways += mask.count;
    ways_from_[i] = ways * ways_from_[i + 1];
  }
}

PlacedMask Product::mask_at(const Big& index) const {
  PlacedMask found;
  for (size_t i = 0; i < slots_.size(); ++i) {
    const Big ways_around = found.mask.count * ways_from_[i + 1];
    for (const Mask& mask : *slots_[i]) {
      const Big next = found.first + mask.count * ways_around;
      if (index < next) {
        found.mask.append(mask);
        break;
      }
      found.first = next;
    }
  }
  return found;
}

}  // namespace quern::keyspace
