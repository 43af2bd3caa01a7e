#include "guess/backoff.h"

#include <utility>

namespace quern::guess {

u64 symbol_of(std::string_view text) {
  u64 hash = 0;
  for (const char byte : text) hash = (hash + u8(byte) + 1) * 0x100000001b3;
  return mixed(hash, text.size());
}

size_t Backoff::place_of(u64 key) const {
  size_t at = key & (slots_.size() - 1);
  while (slots_[at].count != 0 && slots_[at].key != key) at = (at + 1) & (slots_.size() - 1);
  return at;
}

Backoff::Slot& Backoff::slot_for(u64 key) {
  if (4 * used_ > 3 * slots_.size())
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size())))
      if (slot.count != 0) slots_[place_of(slot.key)] = slot;
  Slot& slot = slots_[place_of(key)];
  used_ += size_t(slot.count == 0);
  slot.key = key;
  return slot;
}

size_t Backoff::add(std::span<const u64> contexts, u64 symbol) {
  for (size_t i = 0; i < contexts.size(); ++i) {
    const u64 key = mixed(contexts[i], i);
    const u32 count = ++slot_for(mixed(key, symbol)).count;
    discounts_[i].note(count);
    Slot& context = slot_for(key);
    ++context.count;
    if (count > 1) return i;
    ++context.symbols;
  }
  return contexts.size();
}

double Backoff::chance(std::span<const u64> contexts, u64 symbol, double base) const {
  for (size_t i = contexts.size(); i-- > 0;) {
    const u64 key = mixed(contexts[i], i);
    const Slot& context = slots_[place_of(key)];
    if (context.count == 0) continue;
    const double discount = discounts_[i](), count = slots_[place_of(mixed(key, symbol))].count;
    base = (std::max(0.0, count - discount) + discount * context.symbols * base) / context.count;
  }
  return base;
}

}  // namespace quern::guess
