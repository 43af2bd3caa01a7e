#include "guess/dictionary.h"

#include <cmath>
#include <map>

#include "base/text.h"
#include "guess/splitter.h"
#include "keyspace/built_in_words.h"

namespace quern::guess {
namespace {

constexpr u64 end_of_word = 256;

std::array<u64, Spelling::memory + 1> spelling_contexts(std::string_view so_far) {
  const auto last = [&](size_t letters) {
    return key_of(so_far.substr(so_far.size() - std::min(so_far.size(), letters)));
  };
  const u64 of_digits = is_number(so_far) ? so_far.size() : 0;
  if (of_digits != 0) return {of_digits, of_digits, of_digits, 1};
  return {last(3), last(2), last(1), 0};
}

keyspace::FrameSet set_of(const StringList& words) {
  keyspace::FrameSet set;
  for (size_t i = 0; i < words.size(); ++i) set.add({ascii_lower(words[i])}, 1);
  return set;
}

// A list has the commonest words already, so what it lacks is spread far more evenly than in prose.
keyspace::FrameSet gather_english_words() {
  const keyspace::BuiltInWords& lists = keyspace::built_in_words();
  keyspace::FrameSet set;
  const auto add = [&](std::string_view word, double weight) {
    const std::string lower = ascii_lower(word);
    if (lower.size() < 3 || lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz") != std::string::npos) return;
    // Names have few long words, and few that are inflected.
    const double for_ending = lower.ends_with("ly") ? 0.1 : lower.ends_with('s') || lower.ends_with("ed") ? 0.5 : 1;
    set.add({lower}, weight * for_ending * std::pow(0.7, std::max<size_t>(lower.size(), 5)));
  };
  for (const auto& [word, size] : lists.dictionary)
    add(word, size <= 20 ? 6 : size <= 35 ? 2 : size <= 50 ? 0.5 : 0.15);
  for (const auto& [list, top] : {std::pair(&lists.written_words, 10.0),
                                  {&lists.spoken_words, 10.0},
                                  {&lists.passwords, 6.0},
                                  {&lists.male_names, 4.0},
                                  {&lists.female_names, 2.0},
                                  {&lists.surnames, 2.0}})
    for (size_t rank = 0; rank < list->size(); ++rank) add((*list)[rank], top * 1500 / double(rank + 1500));
  return set;
}

}  // namespace

Dictionary::Dictionary(const StringList& words) : Dictionary(set_of(words)) {}

Dictionary::Dictionary(keyspace::FrameSet words) {
  double total = 0;
  for (const keyspace::Likely& word : words.ranked()) total += word.chance;
  words_.add(words.ranked(), 1 / total);
  ranked_ = words_.ranked();
  for (const keyspace::Likely& word : ranked_) chances_[key_of(word.head())] = std::bit_cast<u32>(word.chance);
}

void Spelling::learn(std::string_view word) {
  for (size_t i = 0; i <= word.size(); ++i)
    letters_.add(spelling_contexts(word.substr(0, i)), i < word.size() ? u8(word[i]) : end_of_word);
}

double Spelling::next_letter(std::string_view so_far, std::optional<char> letter) const {
  return letters_.chance(spelling_contexts(so_far), letter ? u8(*letter) : end_of_word, 1.0 / 257);
}

const Dictionary& english_words() {
  static const auto& words = *new Dictionary(gather_english_words());
  return words;
}

const Spelling& english_spelling() {
  static const Spelling& spelling = *[] {
    auto* made = new Spelling;
    const keyspace::Ranked words = english_words().words();
    for (const keyspace::Likely& word : words.first(std::min<size_t>(words.size(), 20000))) made->learn(word.head());
    return made;
  }();
  return spelling;
}

}  // namespace quern::guess
