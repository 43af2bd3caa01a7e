// What all the searches of an audit draw on: the stock, each account's own name, and the lessons of what has been
// found.
#pragma once

#include <map>
#include "audit/stock.h"
#include "base/background.h"

namespace quern::audit {

class Plan {
 public:
  Plan(const std::vector<Account>& accounts, const StringList& terms, size_t min_length, int this_year);

  const keyspace::Enumerator::Options& options() const { return options_; }
  const Stock& stock() const { return *stock_; }
  const PersonalGuesses& personal() const { return personal_; }
  // Another thread makes it, from the first call on.
  const Background<std::vector<Product>>& stage(size_t number);

  // A recovered password is tried on all accounts, and its core and its affixes move up. One that is made of its
  // owner's name is seldom another's.
  void learn(std::string_view password, bool is_personal);
  // It only grows.
  const std::vector<Product>& lessons();

 private:
  void learn_part(keyspace::FrameSet& news, Frame part, u64 kind);

  keyspace::Enumerator::Options options_;
  size_t accounts_;
  std::shared_ptr<Stock> stock_;
  PersonalGuesses personal_;
  std::map<size_t, Background<std::vector<Product>>> stages_;

  keyspace::FrameSet new_passwords_, new_cores_;
  std::array<keyspace::FrameSet, 2> new_affixes_;  // without capitals, and with
  CountTable times_seen_, usual_chances_;
  std::vector<Product> lessons_;
};

}  // namespace quern::audit
