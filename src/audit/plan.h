// All the guesses of an audit, as products whose chances are those of being a given account's password. The shares are
// rough: they come from what is published on leaked passwords, and decide only the order.
#pragma once

#include "audit/markov.h"
#include "audit/personal.h"
#include "keyspace/enumerator.h"

namespace quern::audit {

class Plan {
 public:
  struct Product {
    keyspace::SharedShelf frames, fillers;
    double share;
  };

  // `terms` are the organisation's own words.
  Plan(const std::vector<Account>& accounts, const StringList& terms, size_t min_length, int this_year);

  keyspace::Enumerator::Options options() const {
    return {.level_ratio = 1.6, .keeps_characters = true, .min_length = min_length_};
  }
  const PersonalGuesses& personal() const { return personal_; }

  // Products come in stages, which are made only if a search gets that far. None of a stage's guesses is likelier than
  // this.
  static double top_of_stage(size_t stage);
  const std::vector<Product>& stage(size_t number);

  // A recovered password is tried on all accounts, and its core and its affixes move up. One that is made of its
  // owner's name is seldom another's.
  void learn(std::string_view password, bool is_personal);
  // It only grows.
  const std::vector<Product>& lessons();

  // What a text in lower case is, if it is any of these.
  enum class Source : u8 { none, word, walk, term, common };
  Source source_of(std::string_view lower) const { return Source(sources_.at(key_of(lower))); }

 private:
  void note_source(keyspace::Ranked texts, Source source, size_t shortest);
  void gather_words(const std::vector<Account>& accounts, const StringList& terms);
  keyspace::SharedShelf shelve(keyspace::FrameSet set) const { return shelver_.shelve(set.ranked()); }
  std::vector<Product> first_stage();
  std::vector<Product> changed_words();
  std::vector<Product> made_up_words();
  std::vector<Product> masks();
  void learn_part(keyspace::FrameSet& news, Frame part, u64 kind);

  size_t min_length_, accounts_;
  int this_year_;
  keyspace::Enumerator shelver_;
  keyspace::FrameSet small_affixes_, capital_affixes_, words_, terms_, common_;
  PersonalGuesses personal_;
  keyspace::SharedShelf nothing_, small_frames_, capital_frames_, small_words_, capital_words_;
  CountTable sources_;
  std::optional<Markov> markov_;
  std::deque<std::vector<Product>> stages_;

  keyspace::FrameSet new_passwords_, new_cores_;
  std::array<keyspace::FrameSet, 2> new_affixes_;  // without capitals, and with
  CountTable times_seen_, usual_chances_;
  std::vector<Product> lessons_;
};

}  // namespace quern::audit
