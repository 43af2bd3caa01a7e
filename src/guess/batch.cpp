#include "guess/batch.h"

#include <algorithm>
#include <cmath>

namespace quern::guess {

void Shelf::add(Frame frame, double chance) {
  if (frame.head.size() + frame.tail.size() > longest_name) return;
  const int level = std::max(0, std::ilogb(8 * top_ / chance)) / 3;
  const auto [known, is_new] = levels_.try_emplace(mixed(symbol_of(frame.head), symbol_of(frame.tail)), level);
  if (!is_new && level + 1 >= known->second) return;
  known->second = level;
  Batch*& batch = open_[level];
  if (batch == nullptr) batch = batches_.emplace_back(std::make_shared<Batch>()).get();
  const std::pair lengths(frame.head.size(), frame.tail.size());
  auto group = batch->groups.find(lengths);
  if (group == batch->groups.end())
    group = batch->groups.emplace(lengths, Batch::Group{lengths.first, lengths.second}).first;
  group->second.bytes->append(frame.head).append(frame.tail);
  ++group->second.size;
  ++batch->size;
  batch->mass += chance;
}

void Shelf::close(const Batch* batch) {
  std::erase_if(open_, [&](const auto& one) { return one.second == batch; });
}

void ProductSpace::add(const std::shared_ptr<const Batch>& frames, const std::shared_ptr<const Batch>& fillers) {
  products_.push_back({frames, fillers, size_});
  size_ += frames->size * fillers->size;
}

// A pair of groups is a mask. Those that are not worth a launch are spelled out, and share one.
std::vector<ProductSpace::Parcel> ProductSpace::parcels_of(const Product& product) {
  constexpr u64 worth_a_launch = 2048, max_spelled_out = 1 << 16;
  std::map<size_t, std::vector<Parcel>> by_length;
  for (const auto& [frame_lengths, frames] : product.frames->groups) {
    for (const auto& [filler_lengths, fillers] : product.fillers->groups) {
      const u64 size = frames.size * fillers.size;
      std::vector<Parcel>& parcels = by_length[frames.head + fillers.head + frames.tail];
      if (parcels.empty() || (size < worth_a_launch && parcels.back().size >= max_spelled_out)) parcels.emplace_back();
      Parcel& parcel = size < worth_a_launch ? parcels.back() : *parcels.emplace(parcels.end() - 1);
      parcel.pairings.emplace_back(&frames, &fillers);
      parcel.size += size;
    }
  }
  std::vector<Parcel> all;
  for (auto& [length, parcels] : by_length) {
    for (Parcel& parcel : parcels) {
      parcel.first = all.empty() ? product.first : all.back().first + all.back().size;
      if (parcel.size != 0) all.push_back(std::move(parcel));
    }
  }
  return all;
}

keyspace::PlacedMask ProductSpace::mask_at(const Big& index) const {
  const u64 at = index.get_ui();
  const Product& product = *(std::ranges::upper_bound(products_, at, {}, &Product::first) - 1);
  if (parcels_.empty() || parcels_[0].first != product.first) parcels_ = parcels_of(product);
  const Parcel& parcel = *(std::ranges::upper_bound(parcels_, at, {}, &Parcel::first) - 1);

  const bool is_spelled_out = parcel.pairings.size() > 1;
  const auto [some_frames, some_fillers] = parcel.pairings[0];
  const Bytes gap(some_fillers->head, '\0');
  const auto texts = std::make_shared<Bytes>();
  for (const auto& [frames, fillers] : parcel.pairings) {
    const std::string_view all_frames = *frames->bytes, all_fillers = is_spelled_out ? *fillers->bytes : gap;
    for (size_t i = 0, width = frames->head + frames->tail; i < frames->size; ++i)
      for (size_t filler = 0; filler < all_fillers.size(); filler += fillers->head)
        texts->append(all_frames.substr(i * width, frames->head))
            .append(all_fillers.substr(filler, fillers->head))
            .append(all_frames.substr(i * width + frames->head, frames->tail));
  }
  keyspace::PlacedMask placed{{}, parcel.first};
  placed.mask.add(0, some_frames->head + gap.size() + some_frames->tail, texts);
  if (!is_spelled_out) placed.mask.add(some_frames->head, gap.size(), some_fillers->bytes);
  return placed;
}

}  // namespace quern::guess
