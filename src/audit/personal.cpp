#include "audit/personal.h"

#include "base/text.h"

namespace quern::audit {
namespace {

// In the order of name_forms_of.
constexpr std::array form_chances = {0.035, 0.022, 0.012, 0.005,  0.003,  0.002,  0.0015, 0.001,  0.001, 0.001,
                                     0.001, 0.001, 0.001, 0.0006, 0.0005, 0.0005, 0.0005, 0.0004, 0.0003};

std::vector<Bytes> words_in(std::string_view name) {
  std::vector<Bytes> words = {""};
  for (const char c : ascii_lower(name.substr(0, 100))) {
    if (std::isalpha(u8(c)) != 0 || u8(c) >= 0x80)
      words.back() += c;
    else if (c != '\'' && !words.back().empty())
      words.emplace_back();
  }
  std::erase_if(words, [](const Bytes& word) { return word.size() < 2; });
  return words;
}

Bytes with_usual_swaps(Bytes word) {
  for (size_t i = 1; i < word.size(); ++i)
    if (const size_t k = std::string_view("aeio").find(word[i]); k != std::string_view::npos) word[i] = "@310"[k];
  return word;
}

}  // namespace

std::vector<Bytes> name_forms_of(const Account& account) {
  std::string_view as_given = account.has_user ? std::string_view(account.user) : "";
  as_given = as_given.substr(as_given.rfind('\\') + 1);
  as_given = as_given.substr(0, std::min<size_t>(as_given.find('@'), 100));
  if (as_given.ends_with('$')) as_given.remove_suffix(1);
  const Bytes user = ascii_lower(as_given);
  std::vector<Bytes> words = words_in(account.full_name.empty() ? as_given : account.full_name);
  const Bytes first = words.empty() ? "" : words[0], last = words.size() < 2 ? "" : words.back();
  const auto both = [&](const Bytes& joined) { return last.empty() ? "" : joined; };
  std::vector<Bytes> forms = {user,
                              first,
                              last,
                              both(first + last),
                              Bytes(as_given),
                              Bytes(dissect(user).core),
                              both(first + capitalised(last)),
                              both(first.substr(0, 1) + last),
                              user + user,
                              Bytes(user.rbegin(), user.rend()),
                              words.size() < 3 ? "" : words[1],
                              with_usual_swaps(first),
                              with_usual_swaps(last.empty() ? user : last),
                              both(last + first),
                              both(first + '.' + last),
                              in_capitals(user),
                              both(first + last.substr(0, 1)),
                              both(first.substr(0, 1) + last.substr(0, 1)),
                              both(first + ' ' + last)};
  for (auto form = forms.end(); form-- != forms.begin();)
    if (std::find(forms.begin(), form, *form) != form) form->clear();
  return forms;
}

PersonalGuesses::PersonalGuesses(keyspace::Ranked small_affixes, keyspace::Ranked capital_affixes, size_t min_length)
    : min_length_(min_length) {
  constexpr size_t max_changes = 8000;
  for (size_t form = 0; form < form_chances.size(); ++form) {
    for (const bool is_capitalised : {false, true}) {
      const keyspace::Ranked affixes = is_capitalised ? capital_affixes : small_affixes;
      for (const keyspace::Likely& one : affixes.first(std::min(affixes.size(), max_changes / 4)))
        changes_.push_back(
            {form_chances[form] * one.chance * (is_capitalised ? 0.7 : 1), form, is_capitalised, one.frame()});
    }
  }
  std::ranges::stable_sort(changes_, std::greater(), &Change::chance);
  changes_.resize(std::min(changes_.size(), max_changes));
}

void PersonalGuesses::for_each(const Account& account, size_t first, size_t end,
                               const std::function<void(std::string_view)>& visit) const {
  const std::vector<Bytes> forms = name_forms_of(account);
  std::vector<Bytes> with_capitals;
  for (const Bytes& form : forms)
    with_capitals.push_back(std::ranges::count(forms, capitalised(form)) != 0 ? "" : capitalised(form));
  Bytes guess;
  for (const Change& change : std::span(changes_).first(std::min(end, size())).subspan(first)) {
    const Bytes& form = (change.is_capitalised ? with_capitals : forms)[change.form];
    guess.assign(change.affixes.head).append(form).append(change.affixes.tail);
    if (!form.empty() && guess.size() >= min_length_) visit(guess);
  }
}

}  // namespace quern::audit
