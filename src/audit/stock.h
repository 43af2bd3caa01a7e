// The guesses of an audit, as products whose chances are those of being a given account's password. The shares are
// rough: they come from what is published on leaked passwords, and decide only the order.
#pragma once

#include "audit/personal.h"
#include "keyspace/enumerator.h"

namespace quern::audit {

struct Product {
  keyspace::SharedShelf frames, fillers;
  double share;
};

// Once it is made, any thread may use it.
class Stock {
 public:
  // `terms` are the organisation's own words.
  Stock(const std::vector<Account>& accounts, const StringList& terms, const keyspace::Enumerator::Options& options,
        int this_year);

  // Products come in stages, since few searches get far. None of a stage's guesses is likelier than its top.
  static constexpr std::array tops = {2.0, 1e-5, 3e-8, 1e-9, 0.0};
  std::vector<Product> make_stage(size_t number);

  // What a text in lower case is, if it is any of these.
  enum class Source : u8 { none, word, walk, term, common };
  Source source_of(std::string_view lower) const { return Source(sources_.at(key_of(lower))); }

  keyspace::SharedShelf shelve(keyspace::FrameSet set) const { return shelver_.shelve(set.ranked()); }

 private:
  keyspace::Enumerator shelver_;

 public:
  keyspace::FrameSet small_affixes, capital_affixes, words;  // ranked
  keyspace::SharedShelf nothing, small_frames, capital_frames, small_words, capital_words;

 private:
  void note_source(keyspace::Ranked texts, Source source, size_t shortest);
  void gather_words(const std::vector<Account>& accounts, const StringList& terms);
  std::vector<Product> plain_words();
  std::vector<Product> changed_words();
  std::vector<Product> made_up_words();
  std::vector<Product> masks();

  int this_year_;
  keyspace::FrameSet terms_, common_;
  CountTable sources_;
  std::vector<Product> first_stage_;
};

}  // namespace quern::audit
