// What a list of names says about the names that it lacks. Nothing in it is particular to one list or language.
#pragma once

#include "guess/backoff.h"
#include "guess/splitter.h"
#include "targets/name_list.h"

namespace quern::guess {

// A name with a word taken out.
struct Frame {
  std::string_view head, tail;

  Bytes key() const { return char(head.size()) + Bytes(head).append(tail); }
  static Frame of(std::string_view key) { return {key.substr(1, u8(key[0])), key.substr(1u + u8(key[0]))}; }
};

using targets::longest_name;
constexpr size_t spelling_memory = 3;  // letters

// A name's chance if it is written from left to right, from right to left, or by filling a known frame. Each adds up
// to at most 1 over all names.
using Likelihoods = std::array<double, 3>;

class NameModel {
 public:
  // `dictionary` is more words that names may have. Names and words have at most `longest_name` bytes.
  NameModel(const StringList& names, const StringList& dictionary);

  void learn(std::string_view name);
  Likelihoods likelihoods(std::string_view name) const;

  const StringList& names() const { return names_.list(); }
  std::vector<Piece> split(std::string_view name) const { return splitter_(name); }

  // Each is counted once for each different neighbour, since only variety suggests more of it.
  const Tally& frames() const { return frames_; }
  const Tally& words() const { return words_; }
  const Tally& heads() const { return heads_; }  // all that comes before a word
  const Tally& tails() const { return tails_; }  // a word and all after it
  const Tally& separators() const { return separators_; }
  const Tally& dictionary() const { return dictionary_; }

  // The chance that a new word goes on with this byte, or with none if it ends.
  double next_letter(std::string_view so_far, std::optional<char> letter) const;

 private:
  class Reading;

  double novelty(std::string_view word) const;

  Splitter splitter_;
  StringSet names_;
  Tally frames_, words_, heads_, tails_, separators_, dictionary_;
  std::array<Backoff, 2> in_order_, beside_;  // from the left, and from the right
  Backoff spelling_;
};

}  // namespace quern::guess
