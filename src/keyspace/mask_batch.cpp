#include "keyspace/mask_batch.h"

#include <fmt/format.h>

namespace quern::keyspace {
namespace {

// Spelling that much of a mask takes the host less time than a launch would.
constexpr size_t max_spelt_of_a_mask = 1 << 15, max_spelt_of_a_batch = 1 << 20;

// How many of its first positions are not spelt out, and the bytes that the others then take.
std::pair<size_t, size_t> split_of(const Mask& mask) {
  size_t shared = mask.positions.size(), bytes = mask.base.size();
  for (; shared != 0 && bytes * mask.positions[shared - 1].radix() <= max_spelt_of_a_mask; --shared)
    bytes *= mask.positions[shared - 1].radix();
  return {shared, bytes};
}

void spell_rest(const Mask& mask, size_t shared, Bytes& texts) {
  const size_t start = texts.size(), length = mask.base.size();
  texts += mask.base;
  for (const Position& position : std::span(mask.positions).subspan(shared)) {
    const Bytes before = texts.substr(start);
    texts.resize(start);
    for (size_t digit = 0; digit < position.radix(); ++digit) {
      const std::string_view choice = position.choice(digit);
      texts += before;
      for (size_t at = texts.size() - before.size() + position.offset; at < texts.size(); at += length)
        for (size_t i = 0; i < choice.size(); ++i) texts[at + i] ^= choice[i];
    }
  }
}

}  // namespace

bool MaskBatch::suits(const Mask& mask) {
  size_t bytes = mask.base.size();
  for (const Position& position : mask.positions) bytes += position.choices->size();
  return !mask.rules && !mask.splice && !mask.base.empty() && bytes <= max_spelt_of_a_mask;
}

Bytes MaskBatch::key_of(const Mask& mask) {
  Bytes key = std::to_string(mask.base.size());
  for (const Position& one : std::span(mask.positions).first(split_of(mask).first))
    key += fmt::format(" {} {} {} {}", one.offset, one.width, one.radix(), *one.choices);
  return key;
}

bool MaskBatch::try_to_add(const PlacedMask& placed, u64 max_count) {
  const size_t bytes = split_of(placed.mask).second;
  if (masks_.empty())
    first_ = placed.first;
  else if (count_ + placed.mask.count > max_count || spelt_bytes_ + bytes > max_spelt_of_a_batch)
    return false;
  masks_.push_back(placed.mask);
  count_ += placed.mask.count;
  spelt_bytes_ += bytes;
  return true;
}

PlacedMask MaskBatch::merged() const {
  const Mask& model = masks_.front();
  if (masks_.size() == 1) return {model, first_};
  const size_t shared = split_of(model).first;
  const auto rests = std::make_shared<Bytes>();
  rests->reserve(spelt_bytes_);
  for (const Mask& mask : masks_) spell_rest(mask, shared, *rests);
  Mask all{Bytes(model.base.size(), '\0'), model.positions, count_};
  all.positions.resize(shared);
  all.positions.push_back({0, model.base.size(), rests});
  return {std::move(all), first_};
}

}  // namespace quern::keyspace
