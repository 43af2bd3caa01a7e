#include "guess/vocabulary.h"

#include <numeric>
#include <set>
#include <unordered_map>

#include "base/text.h"
#include "guess/splitter.h"

namespace quern::guess {
namespace {

bool is_capital(char c) { return u8(c - 'A') < 26; }

template <size_t Size>
double sum_of(const std::array<double, Size>& terms) {
  return std::accumulate(terms.begin(), terms.end(), 0.0);
}

}  // namespace

Vocabulary::Vocabulary(const StringList& more_words, bool ignores_case)
    : ignores_case_(ignores_case),
      given_(more_words),
      by_source_{4, english_words().words().empty() ? 0.0 : 6, 0, ignores_case ? 0.0 : 1} {}

// The user's words were given for the names that are missing, so the known ones say nothing of their share.
std::array<double, Vocabulary::sources> Vocabulary::chances_by_source(const std::string& lower) const {
  double by_letters = next_letter(lower, std::nullopt);
  for (size_t i = 0; i < lower.size(); ++i) by_letters *= next_letter(std::string_view(lower).substr(0, i), lower[i]);
  std::array<double, sources> chances = {by_letters, english_words().chance_of(lower), 0,
                                         counts_.share_of(key_of(lower))};
  const double for_given = given_.words().empty() ? 0 : 0.4, total = sum_of(by_source_);
  for (size_t k = 0; k < sources; ++k) chances[k] *= (1 - for_given) * by_source_[k] / total;
  chances[given] = for_given * given_.chance_of(lower);
  return chances;
}

double Vocabulary::next_letter(std::string_view so_far, std::optional<char> letter) const {
  const double own = spelling_.next_letter(so_far, letter);
  if (is_number(so_far)) return own;
  const double trust = so_far.empty() ? 0.9 : 0.25 + 0.65 * double(counts_.size()) / double(counts_.size() + 3000);
  return trust * own + (1 - trust) * english_spelling().next_letter(so_far, letter);
}

double Vocabulary::share_of(Style style) const { return by_style_[style] / sum_of(by_style_); }

void Vocabulary::learn(std::string_view word) {
  const u32 number = words_.add(word);
  variety_.resize(words_.list().size());
  if (variety_[number]++ != 0) return;
  const std::string lower = ascii_lower(word);
  if (!is_number(word)) {
    ++by_style_[!is_capital(word[0]) ? small : is_capital(word.back()) ? capitals : capitalised];
    std::array<double, sources> chances = chances_by_source(lower);
    chances[given] = 0;
    // The earliest words are not like those that a long list lacks.
    if (const double total = sum_of(chances); total > 0 && !(ignores_case_ && knows(word)))
      for (size_t k = 0; k < sources; ++k) by_source_[k] = 0.999 * by_source_[k] + chances[k] / total;
  }
  if (counts_.add(key_of(lower))) spelling_.learn(lower);
}

double Vocabulary::novelty(std::string_view word) const {
  const double in_any_case = sum_of(chances_by_source(ascii_lower(word)));
  if (ignores_case_ || is_number(word)) return in_any_case;
  if (!is_capital(word[0])) return in_any_case * share_of(small);
  return in_any_case *
         (word.size() == 1 ? 1 - share_of(small) : share_of(is_capital(word.back()) ? capitals : capitalised));
}

double Vocabulary::share_of_new() const {
  return double(std::ranges::count(variety_, 1) + 3) / (std::accumulate(variety_.begin(), variety_.end(), 6.0));
}

double Vocabulary::share_in_dictionaries() const {
  return 1 - (given_.words().empty() ? 1 : 0.6) * by_source_[spelled] / sum_of(by_source_);
}

void Vocabulary::add_in_styles(keyspace::FrameSet& to, std::string_view lower, double chance) const {
  for (const Style style : {small, capitalised, capitals}) {
    if (ignores_case_ ? by_style_[style] < std::ranges::max(by_style_) : share_of(style) < 0.01) continue;
    Bytes word(lower);
    for (size_t i = 0; i < (style == small ? 0 : style == capitalised ? 1 : word.size()); ++i)
      word[i] = u8(word[i] - 'a') < 26 ? char(word[i] - 32) : word[i];
    to.add({word}, ignores_case_ ? chance : chance * share_of(style));
  }
}

keyspace::FrameSet Vocabulary::known_words() const {
  keyspace::FrameSet all(ignores_case_);
  for (u32 i = 0; i < variety_.size(); ++i) all.add({words_.list()[i]}, variety_[i]);
  all.turn_counts_into_chances();
  return all;
}

keyspace::FrameSet Vocabulary::dictionary_words() const {
  keyspace::FrameSet all(ignores_case_);
  const double for_given = given_.words().empty() ? 0 : 0.5,
               for_known =
                   by_source_[known_in_another_case] / (by_source_[english] + by_source_[known_in_another_case] + 1);
  for (const keyspace::Likely& word : given_.words()) add_in_styles(all, word.head(), for_given * word.chance);
  for (const keyspace::Likely& word : english_words().words())
    add_in_styles(all, word.head(), (1 - for_given) * (1 - for_known) * word.chance);
  for (u32 i = 0; i < variety_.size() && !ignores_case_; ++i)
    add_in_styles(all, ascii_lower(words_.list()[i]), (1 - for_given) * for_known / double(variety_.size()));
  return all;
}

keyspace::FrameSet Vocabulary::spelled_words(size_t count) const {
  std::set<char> letters;
  for (char letter = 'a'; letter <= 'z'; ++letter) letters.insert(letter);
  for (size_t i = 0; i < words_.list().size(); ++i)
    if (const std::string word = ascii_lower(words_.list()[i]); !is_number(word))
      letters.insert(word.begin(), word.end());
  // What may follow some last letters, the likeliest first. A word ends with a zero.
  using Followers = std::vector<std::pair<float, char>>;
  std::unordered_map<u64, Followers> followers;
  const auto followers_of = [&](std::string_view word) -> const Followers& {
    Followers& known = followers[key_of(word.substr(word.size() - std::min(word.size(), Spelling::memory)))];
    if (!known.empty()) return known;
    if (!word.empty()) known.emplace_back(next_letter(word, std::nullopt), '\0');
    for (const char letter : letters) known.emplace_back(next_letter(word, letter), letter);
    std::ranges::sort(known, std::greater());
    return known;
  };
  keyspace::FrameSet all(ignores_case_);
  const double least = 0.05 / double(count);
  Bytes word;
  const std::function<void(double)> spell = [&](double chance) {
    for (const auto& [next, letter] : followers_of(word)) {
      if (chance * next < least || all.size() >= count) return;
      if (letter == '\0') {
        add_in_styles(all, word, chance * next);
        continue;
      }
      word += letter;
      spell(chance * next);
      word.pop_back();
    }
  };
  spell(1);
  return all;
}

}  // namespace quern::guess
