#include "guess/backoff.h"
#include <tuple>

namespace quern::guess {
namespace {

constexpr u32 is_symbol = 1u << 31;

u32 entry_for(u64 symbol) { return u32(mixed(symbol, 0)) | is_symbol; }
u64 key_of_variety(u64 context) { return mixed(context, 0); }

}  // namespace

size_t Backoff::add(std::span<const u64> contexts, u64 symbol) {
  const u32 own = entry_for(symbol);
  for (size_t i = 0; i < contexts.size(); ++i) {
    const u64 key = mixed(contexts[i], i);
    u32& entry = entries_[key];
    const u32 before = std::exchange(entry, entry == 0 ? own : entry >= is_symbol ? 2 : entry + 1);
    if (before >= is_symbol) entries_[mixed(key, before)] = 1, entries_[key_of_variety(key)] = 1;
    const u32 count = before == 0 ? 1 : ++entries_[mixed(key, own)];
    discounts_[i].note(count);
    if (count > 1) return i;
    if (before != 0) ++entries_[key_of_variety(key)];
  }
  return contexts.size();
}

Backoff::Trace Backoff::trace(std::span<const u64> contexts, u64 symbol, double base) const {
  const u32 own = entry_for(symbol);
  Trace trace{{}, contexts.size() - 1, 0};
  for (size_t i = contexts.size(); i-- > 0; trace.chances[i] = base) {
    const u64 key = mixed(contexts[i], i);
    const u32 entry = entries_.at(key);
    if (entry == 0) continue;
    const double discount = discounts_[i]();
    std::tie(trace.narrowest, trace.seen) = std::pair(i, entry >= is_symbol ? 1 : entry);
    if (entry >= is_symbol) {
      base = (entry == own ? 1 - discount : 0) + discount * base;
      continue;
    }
    const double count = std::min(entries_.at(mixed(key, own)), entry),
                 variety = std::clamp(entries_.at(key_of_variety(key)), 1u, entry);
    base = (std::max(0.0, count - discount) + discount * variety * base) / entry;
  }
  return trace;
}

}  // namespace quern::guess
