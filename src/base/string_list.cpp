#include "base/string_list.h"

#include "base/gcrypt.h"

namespace quern {

Bytes StringList::fingerprint() const { return checksum(checksum(bytes_) + to_little_endian(ends_)); }

size_t StringSet::slot_for(std::string_view text) const {
  for (size_t slot = std::hash<std::string_view>()(text);; ++slot) {
    slot &= slots_.size() - 1;
    if (slots_[slot] == 0 || list_[slots_[slot] - 1] == text) return slot;
  }
}

u32 StringSet::add(std::string_view text) {
  if (2 * list_.size() >= slots_.size()) {
    slots_.assign(2 * slots_.size(), 0);
    for (u32 i = 0; i < list_.size(); ++i) slots_[slot_for(list_[i])] = i + 1;
  }
  u32& slot = slots_[slot_for(text)];
  if (slot == 0) {
    list_.add(text);
    slot = u32(list_.size());
  }
  return slot - 1;
}

std::optional<u32> StringSet::find(std::string_view text) const {
  const u32 slot = slots_[slot_for(text)];
  return slot != 0 ? std::optional(slot - 1) : std::nullopt;
}

}  // namespace quern
