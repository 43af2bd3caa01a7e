// Words that a list of names may lack, in lower case, with their chances.
#pragma once

#include "base/string_list.h"
#include "guess/backoff.h"
#include "keyspace/frame_set.h"

namespace quern::guess {

class Dictionary {
 public:
  explicit Dictionary(keyspace::FrameSet words);
  // Each is as likely as any other.
  explicit Dictionary(const StringList& words);

  keyspace::Ranked words() const { return ranked_; }
  // In any case. These add up to 1, if there are any.
  double chance_of(std::string_view word) const { return std::bit_cast<float>(chances_.at(key_of(word, true))); }

 private:
  keyspace::FrameSet words_;
  keyspace::Ranked ranked_;
  CountTable chances_;
};

// The chance of each letter of a word, in lower case, after the last few.
class Spelling {
 public:
  static constexpr size_t memory = 3;

  void learn(std::string_view word);
  // With no letter, the chance that the word ends.
  double next_letter(std::string_view so_far, std::optional<char> letter) const;

 private:
  Backoff letters_;
};

// English words and people's names, from the built-in lists.
const Dictionary& english_words();
const Spelling& english_spelling();

}  // namespace quern::guess
