#include "audit/markov.h"

#include <numeric>

#include "base/text.h"
#include "keyspace/built_in_words.h"

namespace quern::audit {

// Each context falls back on a shorter one, and in the end any character has a chance.
Markov::Markov() : next_((symbols + 1) * (symbols + 1) * symbols) {
  const auto row = [&](size_t first, size_t second) {
    return std::span(next_).subspan((first * (symbols + 1) + second) * symbols, symbols);
  };
  const keyspace::BuiltInWords& lists = keyspace::built_in_words();
  for (const auto* list :
       {&lists.passwords, &lists.john_passwords, &lists.female_names, &lists.male_names, &lists.surnames}) {
    for (const std::string_view text : *list) {
      for (size_t i = 0, first = edge, second = edge; i <= text.size(); ++i) {
        const size_t symbol = i == text.size() ? edge : std::min<size_t>(u8(text[i] - ' '), edge);
        for (const std::span counts : {row(first, second), row(anywhere, second), row(anywhere, anywhere)})
          ++counts[symbol];
        first = std::exchange(second, symbol);
      }
    }
  }
  const auto blend = [](std::span<float> counts, std::span<const float> wider, float least) {
    const float total = std::accumulate(counts.begin(), counts.end(), 0.0F), weight = 20 + least * total;
    for (size_t k = 0; k < symbols; ++k) counts[k] = (counts[k] + weight * wider[k]) / (total + weight);
  };
  blend(row(anywhere, anywhere), std::vector<float>(symbols, 1.0F / symbols), 0.15F);
  for (size_t second = 0; second < symbols; ++second) blend(row(anywhere, second), row(anywhere, anywhere), 0.3F);
  for (size_t first = 0; first < symbols; ++first)
    for (size_t second = 0; second < symbols; ++second) blend(row(first, second), row(anywhere, second), 0.3F);
}

keyspace::FrameSet Markov::texts(const Wanted& wanted, size_t count) const {
  keyspace::FrameSet all;
  Bytes text;
  size_t found = 0;
  double least = 1e-4;
  const std::function<void(size_t, size_t, double, bool)> spell = [&](size_t first, size_t second, double chance,
                                                                      bool keeps) {
    const float* const next = &next_[(first * (symbols + 1) + second) * symbols];
    if (const double whole = chance * (wanted.ends ? next[edge] : 1);
        text.size() >= wanted.shortest && whole >= least) {
      ++found;
      if (keeps) all.add({text}, whole);
    }
    const size_t begin = wanted.has_only_small_letters ? 'a' - ' ' : 0,
                 end = wanted.has_only_small_letters ? begin + 26 : edge;
    for (size_t symbol = begin; symbol < end && text.size() < wanted.longest && found <= 2 * count; ++symbol) {
      if (chance * next[symbol] < least) continue;
      text += char(symbol + ' ');
      spell(second, symbol, chance * next[symbol], keeps);
      text.pop_back();
    }
  };
  const size_t start = wanted.starts ? edge : anywhere;
  for (; found < count / 2 && least > 1e-15; least /= 2) found = 0, spell(start, start, 1, false);
  found = 0;
  spell(start, start, 1, true);
  return all;
}

}  // namespace quern::audit
