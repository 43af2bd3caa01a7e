#include "runner/interval_set.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace quern::runner {

void IntervalSet::add(const Interval& interval) {
  if (interval.empty()) return;
  remove(interval);
  size_ += interval.size();
  Big end = interval.end;
  if (const auto after = ends_.extract(end)) end = after.mapped();
  const auto next = ends_.lower_bound(interval.begin);
  if (next != ends_.begin() && std::prev(next)->second == interval.begin)
    std::prev(next)->second = end;
  else
    ends_[interval.begin] = end;
}

void IntervalSet::add(const IntervalSet& other) {
  for (const auto& [begin, end] : other.ends_) add({begin, end});
}

void IntervalSet::remove(const Interval& interval) {
  if (interval.empty()) return;
  auto at = ends_.upper_bound(interval.begin);
  if (at != ends_.begin() && std::prev(at)->second > interval.begin) --at;
  while (at != ends_.end() && at->first < interval.end) {
    const Interval met{at->first, at->second};
    at = ends_.erase(at);
    size_ -= std::min(met.end, interval.end) - std::max(met.begin, interval.begin);
    if (met.begin < interval.begin) ends_[met.begin] = interval.begin;
    if (met.end > interval.end) ends_[interval.end] = met.end;
  }
}

void IntervalSet::remove(const IntervalSet& other) {
  for (const auto& [begin, end] : other.ends_) remove({begin, end});
}

Interval IntervalSet::first() const {
  return empty() ? Interval{} : Interval{ends_.begin()->first, ends_.begin()->second};
}

IntervalSet IntervalSet::take(Big count) {
  IntervalSet taken;
  while (count > 0 && !empty()) {
    Interval piece = first();
    piece.end = std::min(piece.end, Big(piece.begin + count));
    count -= piece.size();
    remove(piece);
    taken.add(piece);
  }
  return taken;
}

std::string IntervalSet::to_text() const {
  std::string text;
  for (const auto& [begin, end] : ends_) text += (text.empty() ? "" : " ") + begin.get_str() + "-" + end.get_str();
  return text;
}

IntervalSet IntervalSet::from_text(std::string_view text) {
  IntervalSet set;
  if (text.empty()) return set;
  for (const std::string_view field : split(text, ' ')) {
    const auto bounds = split(field, '-');
    const auto begin = parse_big(bounds.front()), end = parse_big(bounds.back());
    if (bounds.size() != 2 || !begin || !end) throw Error("'{:.60}' is not an interval", printable(field));
    set.add({*begin, *end});
  }
  return set;
}

}  // namespace quern::runner
