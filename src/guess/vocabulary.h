// The words of a list of names, and the chance of a word that is new to it.
#pragma once

#include "guess/dictionary.h"

namespace quern::guess {

class Vocabulary {
 public:
  Vocabulary(const StringList& more_words, bool ignores_case);

  // For each new pair of neighbours that a word is seen with.
  void learn(std::string_view word);
  // Over all words, these add up to at most 1.
  double novelty(std::string_view word) const;
  bool knows(std::string_view word) const { return counts_.count(key_of(word, true)) != 0; }

  // Each adds up to about 1.
  keyspace::FrameSet known_words() const;
  keyspace::FrameSet dictionary_words() const;
  keyspace::FrameSet spelled_words(size_t count) const;
  // The shares of those that are new, and of those among them that a dictionary has.
  double share_of_new() const;
  double share_in_dictionaries() const;

 private:
  enum Source : u8 { spelled, english, given, known_in_another_case, sources };
  enum Style : u8 { small, capitalised, capitals, styles };

  std::array<double, sources> chances_by_source(const std::string& lower) const;
  double next_letter(std::string_view so_far, std::optional<char> letter) const;
  double share_of(Style style) const;
  void add_in_styles(keyspace::FrameSet& to, std::string_view lower, double chance) const;

  bool ignores_case_;
  Dictionary given_;
  Counts counts_;  // in lower case
  StringSet words_;
  Words variety_;
  Spelling spelling_;
  std::array<double, sources> by_source_;  // how many words each explains, with a prior
  std::array<double, styles> by_style_ = {1, 0.2, 0.1};
};

}  // namespace quern::guess
