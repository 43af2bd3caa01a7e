// Decides what to try next. There are two kinds of guess: a word in a frame, and a known head before a known tail.
// Frames are known names without one of their words, or with a gap put in; and then, the likeliest first, frames with
// a word more, and common heads, perhaps a word longer, with common tails. Words are known ones, numbers, and then new
// spellings.
#pragma once

#include <set>

#include "guess/batch.h"

namespace quern::guess {

class Guesser {
 public:
  // The model may learn more between calls. No guess is less likely than `min_chance`.
  Guesser(const NameModel& model, double min_chance, u64 memory_budget);

  // Adds the likeliest products that are left, until they have so many guesses. False if there were none.
  bool extend(ProductSpace& space, u64 guesses);

 private:
  struct Kind {
    Shelf frames, fillers;
    double share;
  };
  struct Choice {
    Kind* kind = nullptr;
    std::shared_ptr<Batch> frames{}, fillers{};
    double chance = 0;
  };

  void shelve_news();
  void shelve_name(std::string_view name);
  void invent_frames();
  void invent_words();
  Choice likeliest();

  const NameModel& model_;
  double min_chance_;
  size_t max_invented_;
  Kind filled_, spliced_;
  std::set<std::pair<const Batch*, const Batch*>> tried_;
  size_t shelved_names_ = 0;
  double frames_down_to_, words_down_to_;  // all that is likelier has been invented; 0 when no more can be
};

}  // namespace quern::guess
