// What guesses are made of: parts of the known names, and the likeliest of those that they lack.
#pragma once

#include "guess/name_model.h"
#include "keyspace/enumerator.h"

namespace quern::guess {

// A *head* is all that comes before a word, a *tail* is a word with all after it, and a *rest* is only what is after
// it. A frame is a head and a rest. An *infix* is words that could be put before a tail.
struct Stock {
  // `size` is about how many of each kind it invents.
  Stock(const NameModel& model, const keyspace::Enumerator& enumerator, size_t size);

  keyspace::SharedShelf frames, new_frames, words, heads, tails;
  keyspace::FrameSet common_words, separators, rests, infixes;

  enum class Kind : u8 { frame, word, head, tail };
  // The chance that it has for a part, if that is not tiny.
  double chance_of(Kind kind, Frame part) const { return std::bit_cast<float>(chances_.at(key_for(kind, part))); }
  u64 key_for(Kind kind, Frame part) const { return mixed(key_of(part, ignores_case_), u64(kind)); }

 private:
  void note_chances(Kind kind, keyspace::Ranked parts);

  bool ignores_case_;
  CountTable chances_;
};

}  // namespace quern::guess
