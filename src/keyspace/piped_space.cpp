#include "keyspace/piped_space.h"

#include <algorithm>

namespace quern::keyspace {

PipedSpace::PipedSpace(AttackSpec spec, std::shared_ptr<WordList> stand_in, const WordSource& pipe)
    : spec_(std::move(spec)),
      stand_in_(std::move(stand_in)),
      reader_(pipe, 0, [](size_t) { return 0; }),
      waits_for_words_(pipe.next_word != nullptr) {}

bool PipedSpace::suits(const AttackSpec& spec, const std::shared_ptr<WordList>& stand_in) {
  const auto is_fixed = [](const Element& element) { return element.minimum == element.maximum; };
  for (const Pattern& pattern : spec.patterns) {
    const auto piped = std::ranges::find(pattern, stand_in, &Element::list);
    if (std::ranges::count(pattern, stand_in, &Element::list) != 1 || piped->minimum != 1 || piped->maximum != 1)
      return false;
  }
  return (spec.range.skip == 0 && !spec.range.limit) ||
         (spec.patterns.size() == 1 && spec.patterns[0][0].list == stand_in &&
          std::ranges::all_of(spec.patterns[0], is_fixed));
}

const std::pair<Interval, std::shared_ptr<Space>>& PipedSpace::held_at(const Big& index) const {
  return *std::ranges::find_if(held_, [&](const auto& one) { return one.first.contains(index); });
}

std::optional<Listing> PipedSpace::listing(const Big& index, u64 max_count) const {
  const auto& [place, space] = held_at(index);
  return space->listing(index - place.begin, max_count);
}

PlacedMask PipedSpace::mask_at(const Big& index) const {
  const auto& [place, space] = held_at(index);
  PlacedMask placed = space->mask_at(index - place.begin);
  placed.first += place.begin;
  return placed;
}

bool PipedSpace::grow(const Big& finished) {
  while (!held_.empty() && held_.front().first.end <= finished) held_.pop_front();
  while (held_.size() < 4 && spec_.range.limit != 0 && reader_.is_ready()) {
    const std::optional<Block> block = reader_.next();
    if (!block) return false;
    if (block->words != 0) add(block->chunk);
    if (waits_for_words_) break;
  }
  return spec_.range.limit != 0;
}

void PipedSpace::add(const std::shared_ptr<const Chunk>& chunk) {
  AttackSpec part = spec_;
  for (Pattern& pattern : part.patterns) std::ranges::find(pattern, stand_in_, &Element::list)->list = list_of(chunk);
  const std::shared_ptr<Space> space = make_space(part);
  held_.emplace_back(Interval{size_, size_ + space->size()}, space);
  size_ += space->size();
  spec_.range.skip -= std::min(spec_.range.skip, make_space({part.patterns, part.rules})->size());
  if (spec_.range.limit) *spec_.range.limit -= space->size();
}

}  // namespace quern::keyspace
