// Guesses from an account's own name. All accounts take the same changes in the same order.
#pragma once

#include "audit/accounts.h"
#include "audit/habits.h"

namespace quern::audit {

// Its user and its full name, in parts and joined, in a fixed order of forms. A form that it lacks is empty.
std::vector<Bytes> name_forms_of(const Account& account);

class PersonalGuesses {
 public:
  PersonalGuesses(keyspace::Ranked small_affixes, keyspace::Ranked capital_affixes, size_t min_length);

  size_t size() const { return changes_.size(); }
  double chance_at(size_t number) const { return number < size() ? changes_[number].chance : 0; }
  // An account's guesses from number `first` to `end`, each once.
  void for_each(const Account& account, size_t first, size_t end,
                const std::function<void(std::string_view)>& visit) const;

 private:
  struct Change {
    double chance;
    size_t form;
    bool is_capitalised;
    Frame affixes;
  };

  size_t min_length_;
  std::vector<Change> changes_;
};

}  // namespace quern::audit
