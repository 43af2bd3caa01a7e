// Decides what to try next. There are two kinds of guess: a word in a frame, and a head before a tail. The parts come
// from the stock, from the user's patterns, and from *leads*, which are hits that may be true. So each hit's siblings
// are tried as soon as its chance warrants.
#pragma once

#include <unordered_map>

#include "guess/ranking.h"
#include "guess/stock.h"

namespace quern::guess {

class Guesser {
 public:
  Guesser(Ranking& ranking, const hash::Expression& hash, u64 memory_budget);

  // The next round of guesses, after what the ranking has learnt. None if all that are left are too unlikely.
  std::vector<keyspace::Parcel> next_round(bool had_finds);

 private:
  using Kind = Stock::Kind;
  using Sets = std::array<keyspace::FrameSet, 4>;  // by kind

  Sets empty_sets() const;
  bool restock(bool has_run_out);
  void follow_leads(bool again, size_t size);
  void follow_patterns();
  void fill_freely(keyspace::Ranked frames, size_t size, int depth);

  Ranking& ranking_;
  const NameModel& model_;
  keyspace::Enumerator enumerator_;
  size_t max_stock_, stock_size_ = 0, names_in_stock_ = 0;
  std::optional<Stock> stock_;
  u64 guesses_ = 0, restock_at_ = 0;

  // The chance that the leads give a part, and that with which it has been tried.
  std::unordered_map<u64, std::pair<float, float>> followed_;
  Sets of_finds_;
};

}  // namespace quern::guess
