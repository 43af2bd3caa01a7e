#include "base/string_list.h"

#include <array>
#include <bit>
#include <cstring>

#include "base/gcrypt.h"
#include "base/huge_pages.h"
#include "base/record.h"

namespace quern {
namespace {

u64 hash_of(std::string_view text, u32 tag) { return std::hash<std::string_view>()(text) + tag * 0x9e3779b97f4a7c15; }

// Gives `take` each number below `count` with its hash, once the cache has had time to fetch its slot.
template <class HashAt, class Take>
void with_slots_fetched(const Words& slots, size_t count, const HashAt& hash_at, const Take& take) {
  std::array<u64, 16> ahead{};
  for (size_t i = 0; i < count + ahead.size(); ++i) {
    u64& hash = ahead[i % ahead.size()];
    if (i >= ahead.size()) take(i - ahead.size(), hash);
    if (i < count) __builtin_prefetch(&slots[(hash = hash_at(i)) & (slots.size() - 1)]);
  }
}

// The checksum of the bytes, and then where each string ends.
template <class SizeAt>
Bytes fingerprint_of(const Bytes& checksum_of_bytes, size_t count, const SizeAt& size_at) {
  Checksum sum;
  sum.add(checksum_of_bytes);
  for (size_t i = 0, end = 0; i < count; ++i) sum.add(word_to_bytes(u32(end += size_at(i))));
  return sum.finish();
}

}  // namespace

void StringList::reserve(size_t bytes) { reserve_in_huge_pages(bytes_, bytes); }

void StringList::note_ends() {
  for (size_t i = 1; i <= size_; ++i) ends_.push_back(u32(i * longest_));
}

void StringList::refuse() { throw Error("a list is larger than the 4 GiB that can be held; split it"); }

Bytes StringList::fingerprint() const {
  return fingerprint_of(checksum(bytes_), size(), [&](size_t i) { return (*this)[i].size(); });
}

Bytes StringSet::fingerprint() const {
  Checksum bytes;
  for (size_t i = 0; i < size(); ++i) {
    bytes.add(word_to_bytes(tag(i)));
    bytes.add(list_[i]);
  }
  return fingerprint_of(bytes.finish(), size(), [&](size_t i) { return 4 + list_[i].size(); });
}

size_t StringSet::slot_for(std::string_view text, u32 tag, u64 hash) const {
  for (size_t slot = hash;; ++slot) {
    const u32 entry = slots_[slot &= number_bits()], number = (entry & number_bits()) - 1;
    if (entry == 0 || ((entry ^ hash >> 32) <= number_bits() && list_[number] == text && this->tag(number) == tag))
      return slot;
  }
}

void StringSet::make_room(size_t count) {
  if (4 * count <= 3 * slots_.size()) return;
  slots_ = Words();
  slots_ = zeros_in_huge_pages(std::bit_ceil(count + count / 3 + 1));
  with_slots_fetched(
      slots_, size(), [&](size_t i) { return hash_of(list_[i], tag(i)); },
      [&](size_t i, u64 hash) {
        slots_[slot_for(list_[i], tag(i), hash)] = u32((hash >> 32 & ~number_bits()) | (i + 1));
      });
}

void StringSet::reserve(size_t count, size_t width) {
  make_room(size() + count);
  list_.reserve(list_.joined().size() + count * width);
}

u32 StringSet::insert(std::string_view text, u32 tag, u64 hash) {
  u32& slot = slots_[slot_for(text, tag, hash)];
  if (slot != 0) return (slot & number_bits()) - 1;
  list_.add(text);
  if (tag != 0) {
    tags_.resize(size());
    tags_.back() = tag;
  }
  slot = u32(hash >> 32 & ~number_bits()) | size();
  return size() - 1;
}

u32 StringSet::add(std::string_view text, u32 tag) {
  make_room(size() + 1);
  return insert(text, tag, hash_of(text, tag));
}

void StringSet::add_each(std::string_view texts, size_t width, u32 tag) {
  const auto text_at = [&](size_t i) { return texts.substr(i * width, width); };
  make_room(size() + texts.size() / width);
  with_slots_fetched(
      slots_, texts.size() / width, [&](size_t i) { return hash_of(text_at(i), tag); },
      [&](size_t i, u64 hash) { insert(text_at(i), tag, hash); });
}

std::optional<u32> StringSet::find(std::string_view text, u32 tag) const {
  const u32 slot = slots_[slot_for(text, tag, hash_of(text, tag))];
  return slot != 0 ? std::optional((slot & number_bits()) - 1) : std::nullopt;
}

}  // namespace quern
