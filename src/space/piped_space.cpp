#include "space/piped_space.h"

#include <algorithm>

namespace quern {

PipedSpace::PipedSpace(Recipe recipe, std::shared_ptr<WordList> stand_in, const WordSource& pipe)
    : recipe_(std::move(recipe)), stand_in_(std::move(stand_in)), reader_(pipe, 0, [](size_t) { return 0; }) {}

bool PipedSpace::suits(const Recipe& recipe, const std::shared_ptr<WordList>& stand_in) {
  const auto is_fixed = [](const Element& element) { return element.fewest == element.most; };
  for (const Pattern& pattern : recipe.patterns) {
    const auto piped = std::ranges::find(pattern, stand_in, &Element::list);
    if (std::ranges::count(pattern, stand_in, &Element::list) != 1 || piped->fewest != 1 || piped->most != 1)
      return false;
  }
  return (recipe.range.skip == 0 && !recipe.range.limit) ||
         (recipe.patterns.size() == 1 && recipe.patterns[0][0].list == stand_in &&
          std::ranges::all_of(recipe.patterns[0], is_fixed));
}

PlacedBox PipedSpace::box_at(const Big& index) const {
  const auto& [place, space] = *std::ranges::find_if(held_, [&](const auto& one) { return one.first.contains(index); });
  PlacedBox placed = space->box_at(index - place.begin);
  placed.first += place.begin;
  return placed;
}

bool PipedSpace::grow(const Big& finished) {
  while (!held_.empty() && held_.front().first.end <= finished) held_.pop_front();
  while (held_.size() < 4 && recipe_.range.limit != 0 && reader_.is_ready()) {
    const std::optional<Block> block = reader_.next();
    if (!block) return false;
    if (block->words != 0) add(block->chunk);
  }
  return recipe_.range.limit != 0;
}

void PipedSpace::add(const std::shared_ptr<const Chunk>& chunk) {
  Recipe part = recipe_;
  for (Pattern& pattern : part.patterns) std::ranges::find(pattern, stand_in_, &Element::list)->list = list_of(chunk);
  const std::shared_ptr<Space> space = make_space(part);
  held_.emplace_back(Interval{size_, size_ + space->size()}, space);
  size_ += space->size();
  recipe_.range.skip -= std::min(recipe_.range.skip, make_space({part.patterns, part.rules})->size());
  if (recipe_.range.limit) *recipe_.range.limit -= space->size();
}

}  // namespace quern
