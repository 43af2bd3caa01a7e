// Short texts of any characters, in the order of a Markov chain that knows the common passwords.
#pragma once

#include "keyspace/frame_set.h"

namespace quern::audit {

class Markov {
 public:
  Markov();

  struct Wanted {
    size_t shortest, longest;
    bool starts, ends;  // whether it is a password's start, and its end
    bool has_only_small_letters = false;
  };
  // About the `count` likeliest, or all if there are no more.
  keyspace::FrameSet texts(const Wanted& wanted, size_t count) const;

 private:
  static constexpr size_t symbols = 96, edge = 95, anywhere = 96;  // the printable characters, and what is no character

  std::vector<float> next_;  // by the two symbols before
};

}  // namespace quern::audit
