// What a list of names says about the names that it lacks.
#pragma once

#include "guess/mixer.h"
#include "guess/patterns.h"
#include "guess/splitter.h"
#include "guess/vocabulary.h"
#include "targets/name_list.h"

namespace quern::guess {

using keyspace::Frame;
using targets::longest_name;

// The ways in which a name may come about. The chances of each add up to at most 1 over all names.
enum Way : u8 {
  from_left,
  from_right,
  loosely_from_left,  // with the blend that suits the names that are hard to guess
  loosely_from_right,
  by_frame,
  like_finds_from_left,  // a missing family takes after its own members, more than after the list
  like_finds_from_right,
  by_pattern,
  ways
};
using Likelihoods = std::array<double, ways>;

// A rare part of a name, which its siblings would have too.
struct Trait {
  enum class Kind : u8 { head, tail, word };

  u64 key;
  u32 context;   // hits that have the same vouch for the trait only once
  float chance;  // that a name has it
  float rest;    // that such a name is this one
  Kind kind;
  bool is_nearly_all;  // the rest is a byte or two
};

struct Appraisal {
  Likelihoods likelihoods{};
  std::vector<Trait> traits{};
};

// What there is to learn from.
struct Knowledge {
  StringList names{}, words{};
  std::vector<std::string> patterns{};
};

class NameModel {
 public:
  // Names and words have at most `longest_name` bytes.
  NameModel(Knowledge knowledge, bool ignores_case);

  void learn_find(std::string_view name);
  // With the traits whose chance is below `rare`.
  Appraisal appraise(std::string_view name, double rare = 0) const;

  bool ignores_case() const { return ignores_case_; }
  const StringList& names() const { return names_; }
  std::vector<Piece> split(std::string_view name) const { return splitter_(name); }
  const Vocabulary& vocabulary() const { return vocabulary_; }
  const Patterns& patterns() const { return patterns_; }
  // Names without one of their words.
  const Counts& frames() const { return frames_; }

  // Visits those frames of a name, and what each lacks.
  static void for_each_frame(std::string_view name, std::span<const Piece> pieces,
                             const std::function<void(Frame frame, std::string_view word)>& visit);

 private:
  class Reading;
  struct Token;

  bool learn(std::string_view name, bool in_all_contexts);
  void learn_company(const Reading& reading);
  Mixer::Opinions opinions_of(const Reading& reading, size_t token, bool from_right, double alone) const;
  void add_samples(std::string_view name, std::vector<std::pair<Mixer::Opinions, double>>& samples) const;
  std::vector<Token> tokens_of(const Reading& reading) const;
  Likelihoods likelihoods_of(const Reading& reading, std::span<const Token> tokens) const;
  double by_frames(const Reading& reading, std::span<const Token> tokens) const;
  double by_patterns(const Reading& reading, std::span<const Token> tokens) const;
  std::vector<Trait> traits_of(const Reading& reading, std::span<const Token> tokens, double likelihood,
                               double rare) const;

  bool ignores_case_;
  Patterns patterns_;
  StringList names_;
  Splitter splitter_;
  Vocabulary vocabulary_;
  Counts seen_, frames_;
  std::array<Backoff, 2> in_order_, beside_, in_finds_;  // from the left, and from the right
  CountTable company_;  // pairs of words that share a name, and for each word the number of those
  Mixer mixer_;
};

}  // namespace quern::guess
