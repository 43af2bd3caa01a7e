#include "audit/stock.h"

#include <cmath>

#include "audit/markov.h"
#include "base/text.h"
#include "keyspace/built_in_words.h"

namespace quern::audit {
namespace {

using keyspace::FrameSet;
using keyspace::Likely;
using keyspace::Ranked;
using keyspace::Spot;
using List = keyspace::BuiltInWords::List;

constexpr double for_small = 0.36, for_capitals = 0.1;  // the shares of words with affixes

// What people choose at work, where a password must be changed now and then.
constexpr std::string_view office_words =
    "password welcome summer winter spring autumn admin changeme fall test letmein hello january february march april "
    "may june july "
    "august september october november december monday tuesday wednesday thursday friday saturday sunday company temp "
    "start login pass "
    "user guest office secret default root backup service support qwerty abc abcd";

// By Zipf's law, which is flat for the first `flat` of them.
void add_by_rank(FrameSet& to, const List& list, double share, double flat, double power = 1) {
  double total = 0;
  for (size_t rank = 0; rank < list.size(); ++rank) total += std::pow(double(rank) + flat, -power);
  for (size_t rank = 0; rank < list.size(); ++rank)
    to.add({list[rank]}, share * std::pow(double(rank) + flat, -power) / total);
}

Ranked top(Ranked all, size_t count) { return all.first(std::min(all.size(), count)); }

template <class Change>
FrameSet changed(Ranked all_words, const Change& change) {
  FrameSet all;
  for (const Likely& word : all_words) all.add({change(word.head())}, word.chance);
  return all;
}

FrameSet set_of(std::initializer_list<std::pair<std::string_view, double>> texts) {
  FrameSet all;
  for (const auto& [text, chance] : texts) all.add({text}, chance);
  return all;
}

}  // namespace

Stock::Stock(const std::vector<Account>& accounts, const StringList& terms,
             const keyspace::Enumerator::Options& options, int this_year)
    : shelver_(options),
      small_affixes(usual_affixes(false, this_year)),
      capital_affixes(usual_affixes(true, this_year)),
      nothing(shelve(set_of({{"", 1}}))),
      small_frames(shelver_.shelve(small_affixes.ranked())),
      capital_frames(shelver_.shelve(capital_affixes.ranked())),
      this_year_(this_year) {
  gather_words(accounts, terms);
  first_stage_ = plain_words();
}

void Stock::note_source(Ranked texts, Source source, size_t shortest) {
  for (const Likely& text : texts)
    if (text.head_bytes >= shortest) sources_[key_of(text.head(), true)] = u32(source);
}

void Stock::gather_words(const std::vector<Account>& accounts, const StringList& terms) {
  const keyspace::BuiltInWords& lists = keyspace::built_in_words();
  add_by_rank(common_, lists.passwords, 0.13, 1, 0.78);
  add_by_rank(common_, lists.john_passwords, 0.05, 1, 0.78);
  for (const Likely& password : common_.ranked())
    if (const std::string_view core = dissect(password.head()).core; !core.empty())
      words.add({ascii_lower(core)}, std::pow(password.chance, 0.85) * 0.45);
  add_by_rank(words, lists.female_names, 0.08, 40);
  add_by_rank(words, lists.male_names, 0.08, 30);
  add_by_rank(words, lists.surnames, 0.05, 100);
  add_by_rank(words, lists.spoken_words, 0.08, 800);
  add_by_rank(words, lists.written_words, 0.06, 2000);
  add_by_rank(words, split(office_words, ' '), 0.02, 3);
  for (const auto& [word, size] : lists.dictionary)
    words.add({ascii_lower(word)}, (size <= 35 ? 8e-7 : 3e-7) * (word.size() > 9 ? 0.3 : 1));
  note_source(words.ranked(), Source::word, 3);
  for (const char letter : byte_range('a', 'z')) {
    words.add({{&letter, 1}}, letter == 'a' || letter == 'q' ? 0.002 : 0.0003);
    for (const char second : byte_range('a', 'z')) words.add({Bytes{letter, second}}, 0.012 / 676);
  }
  for (const Account& account : std::span(accounts).first(std::min<size_t>(accounts.size(), 200000)))
    if (const std::vector<Bytes> forms = name_forms_of(account); account.has_user)
      for (const Bytes& form : std::span(forms).first(3))
        if (!form.empty()) words.add({form}, 0.01 / double(accounts.size() + 20));

  for (size_t i = 0; i < terms.size(); ++i) {
    const double chance = 1 / double(terms.size() + 2);
    Bytes joined(terms[i]);
    std::erase(joined, ' ');
    terms_.add({joined}, 0.3 * chance);
    terms_.add({ascii_lower(joined)}, 0.7 * chance);
    terms_.add({terms[i]}, 0.05 * chance);
    for (const std::string_view part : split(terms[i], ' '))
      if (part.size() >= 3 && part.size() < joined.size()) terms_.add({ascii_lower(part)}, 0.2 * chance);
  }
  words.add(terms_.ranked(), 0.15);
}

std::vector<Product> Stock::make_stage(size_t number) {
  return number == 0 ? first_stage_
                     : (this->*std::array{&Stock::changed_words, &Stock::made_up_words, &Stock::masks}[number - 1])();
}

std::vector<Product> Stock::plain_words() {
  FrameSet walks = keyboard_walks(), with_capitals = changed(words.ranked(), capitalised), at_work;
  note_source(top(common_.ranked(), 10000), Source::common, 1);
  note_source(walks.ranked(), Source::walk, 4);
  note_source(top(common_.ranked(), 10), Source::common, 1);
  note_source(terms_.ranked(), Source::term, 2);
  add_by_rank(at_work, split(office_words, ' '), 0.12, 2);
  at_work.add(terms_.ranked(), 0.3);
  for (const Likely& word : at_work.ranked()) {
    const Bytes form = capitalised(word.head());
    with_capitals.add({form}, word.chance);
    for_each_swap(form, [&](std::string_view swapped, double chance) {
      with_capitals.add({swapped}, 0.25 * word.chance * chance);
    });
  }
  with_capitals.add({"P@ssw0rd"}, 0.015);
  with_capitals.add(top(walks.ranked(), 3000), 0.01);
  words.add(top(walks.ranked(), 3000), 0.01);
  FrameSet whole = set_of({{"", 1}});
  whole.add(common_.ranked(), 2.5);  // what has been counted goes before what is only supposed
  whole.add(walks.ranked(), 0.008);
  small_words = shelver_.shelve(words.ranked());
  capital_words = shelve(std::move(with_capitals));
  return {{shelve(std::move(whole)), nothing, 1},
          {small_frames, small_words, for_small},
          {capital_frames, capital_words, for_capitals}};
}

// Capitals and swaps, dates and other numbers, and pairs of words.
std::vector<Product> Stock::changed_words() {
  const Ranked likeliest = words.ranked();
  FrameSet small, capitals = changed(top(likeliest, 60000), in_capitals), swapped_capitals;
  for (const Likely& word : top(likeliest, 12000)) {
    const std::string_view text = word.head();
    for_each_swap(text, [&](std::string_view swapped, double chance) {
      small.add({swapped}, word.chance * chance);
      swapped_capitals.add({capitalised(swapped)}, word.chance * chance);
    });
    small.add({Bytes(text).append(text)}, 0.15 * word.chance);
    small.add({Bytes(text.rbegin(), text.rend())}, 0.05 * word.chance);
    small.add({Bytes(text).append(1, text.back())}, 0.1 * word.chance);
  }
  for (const char first : byte_range('a', 'z')) {
    for (const char second : byte_range('a', 'z')) {
      const Bytes two = {first, second};
      for (const Bytes& repeated : {two + two, two + two + two, two + two + two + two})
        small.add({repeated}, 0.04 / 676);
      for (const char third : byte_range('a', 'z')) small.add({two + third + two + third}, 0.04 / 17576);
    }
  }
  FrameSet numbers, five_digits, more_digits, on_days = dates(this_year_);
  numbers.add(on_days.ranked(), 0.04);
  for (size_t length = 1, count = 10; length <= 5; ++length, count *= 10) {
    for (size_t n = 0; n < count; ++n) {
      const std::string text = fmt::format("{:0{}}", n, length);
      numbers.add({text}, (length < 4 ? 1e-4 : 3e-3) / double(count));
      more_digits.add({text}, std::array{0.03, 0.012, 0.02, 0.007, 0.01}[length - 1] / double(count));
      if (length == 5) five_digits.add({text}, 1e-5);
      for (const Bytes& repeated : {text + text, text + Bytes(text.rbegin(), text.rend()), text + text + text})
        if (length <= 4) numbers.add({repeated}, 5e-4 / double(count));
    }
  }
  FrameSet separators = set_of({{"", 0.88},
                                {"_", 0.025},
                                {".", 0.02},
                                {"-", 0.015},
                                {" ", 0.01},
                                {"1", 0.015},
                                {"2", 0.015},
                                {"4", 0.01},
                                {"@", 0.005},
                                {"&", 0.003}});
  std::vector<Product> products = {{small_frames, shelve(std::move(small)), 0.015},
                                   {small_frames, shelve(std::move(capitals)), 0.015},
                                   {capital_frames, shelve(std::move(swapped_capitals)), 0.012},
                                   {shelve(std::move(numbers)), nothing, 1},
                                   {shelve(std::move(five_digits)), shelve(std::move(more_digits)), 1}};
  // The first word and the affixes are a frame for the second.
  for (const bool has_capitals : {false, true}) {
    FrameSet firsts, joined, frames;
    add_by_rank(firsts,
                split("my love ilove the i big mr im lil iam baby super little dr red blue bad hot black a", ' '), 0.25,
                3);
    add_by_rank(firsts, keyspace::built_in_words().spoken_words, 0.25, 30);
    firsts.add(likeliest, 0.5);
    if (has_capitals) firsts = changed(firsts.ranked(40000), capitalised);
    add_lengthened(joined, firsts.ranked(), Spot::before_gap, separators.ranked(), 100000);
    for_likeliest_pairs(joined.ranked(), (has_capitals ? capital_affixes : small_affixes).ranked(), 300000,
                        [&](const Likely& first, const Likely& affixes, double chance) {
                          frames.add({Bytes(affixes.head()).append(first.head()), affixes.tail()},
                                     chance * (affixes.frame().tail.empty() ? 2 : 0.7));
                        });
    const keyspace::SharedShelf shelf = shelve(std::move(frames));
    products.push_back({shelf, small_words, has_capitals ? 0.006 : 0.06});
    if (has_capitals) products.push_back({shelf, shelve(changed(top(likeliest, 60000), capitalised)), 0.012});
  }
  return products;
}

// Names and words of other languages, initials, and a word with a letter more.
std::vector<Product> Stock::made_up_words() {
  FrameSet all, letters, spelled = Markov().texts({3, 10, true, true, true}, 700000);
  all.add(spelled.ranked(), 0.5);
  for (const char letter : byte_range('a', 'z'))
    letters.add({{&letter, 1}}, letter == 's' || letter == 'a' || letter == 'y' ? 0.1 : 0.028);
  add_lengthened(all, letters.ranked(), Spot::before_gap, words.ranked(), 150000, 0.08);
  add_lengthened(all, words.ranked(), Spot::before_gap, letters.ranked(), 250000, 0.17);
  for (size_t n = 0; n < size_t(26) * 26 * 26; ++n)
    all.add({Bytes{char('a' + n % 26), char('a' + n / 26 % 26), char('a' + n / 676)}}, 0.1 / 17576);
  const keyspace::SharedShelf with_capitals = shelve(changed(top(all.ranked(), 300000), capitalised));
  return {{small_frames, shelve(std::move(all)), 0.2}, {capital_frames, with_capitals, 0.025}};
}

// All texts of up to six characters, and the likeliest of up to nine.
std::vector<Product> Stock::masks() {
  constexpr size_t all_of_three = 2000000;
  const Markov markov;
  return {
      {shelve(markov.texts({1, 2, true, true}, all_of_three)), nothing, 0.01},
      {shelve(markov.texts({3, 3, true, false}, all_of_three)), shelve(markov.texts({0, 3, false, true}, all_of_three)),
       0.08},
      {shelve(markov.texts({4, 4, true, false}, 1000000)), shelve(markov.texts({3, 5, false, true}, 1500000)), 0.25}};
}

}  // namespace quern::audit
