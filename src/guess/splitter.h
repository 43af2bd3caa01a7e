// Cuts names into words and numbers. What lies between them is separators.
#pragma once

#include "guess/dictionary.h"

namespace quern::guess {

struct Piece {
  size_t begin, end;
  bool is_joined;  // it goes on with the run of letters or digits before it

  std::string_view in(std::string_view name) const { return name.substr(begin, end - begin); }
};

class Splitter {
 public:
  // Learns from these names which runs of letters are made of shorter words, as "fireaxe" is.
  explicit Splitter(const StringList& names);

  std::vector<Piece> operator()(std::string_view name) const;

 private:
  // A bit for each letter that starts a word.
  u32 cuts_of(std::string_view run) const;

  Counts runs_;
  CountTable known_cuts_;
};

bool is_number(std::string_view word);

}  // namespace quern::guess
