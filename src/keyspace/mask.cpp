#include "keyspace/mask.h"

#include <map>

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
