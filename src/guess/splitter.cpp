#include "guess/splitter.h"

#include <algorithm>
#include <cmath>

namespace quern::guess {
namespace {

enum class Sort { separator, digit, small, capital };

Sort sort_of(char c) {
  if (c >= '0' && c <= '9') return Sort::digit;
  if (c >= 'A' && c <= 'Z') return Sort::capital;
  return (c >= 'a' && c <= 'z') || u8(c) >= 0x80 ? Sort::small : Sort::separator;
}

// "HUDFont2x" has the runs HUD, Font, 2 and x.
std::vector<Piece> runs_of(std::string_view name) {
  std::vector<Piece> runs;
  for (size_t i = 0; i < name.size(); ++i) {
    const Sort sort = sort_of(name[i]), before = i == 0 ? Sort::separator : sort_of(name[i - 1]);
    if (sort == Sort::separator) continue;
    const bool starts_a_word = sort == Sort::capital && i + 1 < name.size() && sort_of(name[i + 1]) == Sort::small;
    const bool goes_on = (sort == before && !starts_a_word) || (sort == Sort::small && before == Sort::capital);
    if (!goes_on) runs.push_back({i, i, false});
    ++runs.back().end;
  }
  return runs;
}

}  // namespace

bool is_number(std::string_view word) { return !word.empty() && sort_of(word[0]) == Sort::digit; }

Splitter::Splitter(const StringList& names) {
  for (size_t i = 0; i < names.size(); ++i)
    for (const Piece run : runs_of(names[i])) runs_.add(run.in(names[i]));
}

// Numbers go in threes of digits, which are few enough to try them all.
std::vector<Piece> Splitter::operator()(std::string_view name) const {
  std::vector<Piece> pieces;
  for (const Piece run : runs_of(name)) {
    if (!is_number(run.in(name))) {
      split_compound(name, run, pieces);
      continue;
    }
    for (size_t begin = run.begin; begin < run.end; begin = pieces.back().end)
      pieces.push_back({begin, begin + (run.end - begin - 1) % 3 + 1, begin != run.begin});
  }
  return pieces;
}

// The likeliest way to spell a run in words that are all more common than it. Only the last may be a single letter.
void Splitter::split_compound(std::string_view name, Piece run, std::vector<Piece>& pieces) const {
  constexpr size_t shortest = 3, longest = 16;
  const std::string_view text = run.in(name);
  const u32 own = runs_.count(text);
  std::vector<std::pair<double, size_t>> best(text.size() + 1);  // from each letter on: a chance, and the next cut
  best.back().first = 1;
  for (size_t begin = text.size(); text.size() > shortest && begin-- > 0;) {
    for (size_t end = begin + 1; end <= std::min(text.size(), begin + longest); ++end) {
      const bool is_last_letter = begin + 1 == text.size();
      if (best[end].first == 0 || (end - begin < shortest && !is_last_letter)) continue;
      if (const u32 count = runs_.count(text.substr(begin, end - begin)); count > own)
        best[begin] = std::max(best[begin], {best[end].first * count / double(runs_.total()), end});
    }
  }
  if (best[0].first == 0) best[0].second = text.size();
  for (size_t begin = 0; begin < text.size(); begin = best[begin].second)
    pieces.push_back({run.begin + begin, run.begin + best[begin].second, begin != 0});
}

}  // namespace quern::guess
