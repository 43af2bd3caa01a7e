#include "space/box.h"

#include <map>

namespace quern {

void Position::apply(size_t digit, Bytes& candidate) const {
  for (size_t at = offset; const char byte : choice(digit)) candidate[at++] ^= byte;
}

void Box::add(size_t offset, size_t width, const std::shared_ptr<const Bytes>& choices) {
  const Position position{offset, width, choices};
  base.resize(std::max(base.size(), position.end()));
  if (position.radix() == 1)
    position.apply(0, base);
  else
    positions.push_back(position);
  count *= position.radix();
}

void Box::append(const Box& other) {
  for (const Position& position : other.positions)
    positions.push_back({base.size() + position.offset, position.width, position.choices});
  base += other.base;
  count *= other.count;
}

Slot slot_of(const StringList& strings, size_t first, size_t last) {
  std::vector<Box> boxes;
  std::map<size_t, Bytes> by_length;
  for (size_t i = first; i < last; ++i) {
    if (strings[i].empty())
      boxes.emplace_back();
    else
      by_length[strings[i].size()] += strings[i];
  }
  for (auto& [length, choices] : by_length)
    boxes.emplace_back().add(0, length, std::make_shared<Bytes>(std::move(choices)));
  return std::make_shared<std::vector<Box>>(std::move(boxes));
}

Product::Product(std::vector<Slot> slots) : slots_(std::move(slots)), ways_from_(slots_.size() + 1, 1) {
  for (size_t i = slots_.size(); i-- > 0;) {
    Big ways = 0;
    for (const Box& box : *slots_[i]) ways += box.count;
    ways_from_[i] = ways * ways_from_[i + 1];
  }
}

PlacedBox Product::box_at(const Big& index) const {
  PlacedBox found;
  for (size_t i = 0; i < slots_.size(); ++i) {
    const Big ways_around = found.box.count * ways_from_[i + 1];
    for (const Box& box : *slots_[i]) {
      const Big next = found.first + box.count * ways_around;
      if (index < next) {
        found.box.append(box);
        break;
      }
      found.first = next;
    }
  }
  return found;
}

}  // namespace quern
