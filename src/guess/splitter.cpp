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
  StringList runs;
  for (size_t i = 0; i < names.size(); ++i)
    for (const Piece run : runs_of(names[i]))
      if (runs_.add(key_of(run.in(names[i]), true)) && !is_number(run.in(names[i]))) runs.add(run.in(names[i]));
  for (size_t i = 0; i < runs.size(); ++i) known_cuts_[key_of(runs[i], true)] = cuts_of(runs[i]);
}

// Numbers go in threes of digits, which are few enough to try them all.
std::vector<Piece> Splitter::operator()(std::string_view name) const {
  std::vector<Piece> pieces;
  for (const Piece run : runs_of(name)) {
    const std::string_view text = run.in(name);
    if (is_number(text)) {
      for (size_t begin = run.begin; begin < run.end; begin = pieces.back().end)
        pieces.push_back({begin, begin + (run.end - begin - 1) % 3 + 1, begin != run.begin});
      continue;
    }
    const u32 known = known_cuts_.at(key_of(text, true));
    pieces.push_back({run.begin, run.end, false});
    for (u32 cuts = (known != 0 ? known : cuts_of(text)) & ~1u; cuts != 0; cuts &= cuts - 1) {
      const size_t cut = run.begin + size_t(std::countr_zero(cuts));
      if (cut < run.end) pieces.back().end = cut, pieces.push_back({cut, run.end, true});
    }
  }
  return pieces;
}

// The likeliest way to spell a run in words that are all more common than it. An English word is cut only into long
// words of the list, and perhaps a last letter. Any other may also have English words in it, and letters at its ends.
u32 Splitter::cuts_of(std::string_view run) const {
  constexpr size_t shortest = 3, longest = 16;
  if (run.size() <= shortest || run.size() > 32) return 1;
  const u32 own = runs_.count(key_of(run, true));
  const bool is_english = english_words().chance_of(run) != 0;
  const auto as_letters = [](size_t count) { return 0.02 * std::pow(1.0 / 14, count); };
  const auto chance_of = [&](size_t begin, size_t end) {
    const std::string_view word = run.substr(begin, end - begin);
    const u32 count = runs_.count(key_of(word, true));
    const double in_list = count > own ? count / double(runs_.total()) : 0;
    if (is_english) return word.size() >= shortest || (word.size() == 1 && end == run.size()) ? in_list : 0;
    if (word.size() >= shortest)
      return in_list + (word.size() < run.size() ? 0.3 * english_words().chance_of(word) : 0);
    return begin == 0 || end == run.size()
               ? (word.size() == 1 && begin != 0 ? 1 : 0.1) * in_list + as_letters(word.size())
               : 0;
  };
  std::array<std::pair<double, size_t>, 33> best{};  // from each letter on: a chance, and the next cut
  best[run.size()].first = 1;
  for (size_t begin = run.size(); begin-- > 0;)
    for (size_t end = begin + 1; end <= std::min(run.size(), begin + longest); ++end)
      if (best[end].first != 0) best[begin] = std::max(best[begin], {best[end].first * chance_of(begin, end), end});
  if (best[0].first <= (is_english ? 0 : as_letters(run.size()))) return 1;
  u32 cuts = 0;
  for (size_t begin = 0; begin < run.size(); begin = best[begin].second) cuts |= 1u << begin;
  return cuts;
}

}  // namespace quern::guess
