#include "audit/plan.h"

#include <cmath>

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
FrameSet changed(Ranked words, const Change& change) {
  FrameSet all;
  for (const Likely& word : words) all.add({change(word.head())}, word.chance);
  return all;
}

FrameSet set_of(std::initializer_list<std::pair<std::string_view, double>> texts) {
  FrameSet all;
  for (const auto& [text, chance] : texts) all.add({text}, chance);
  return all;
}

}  // namespace

Plan::Plan(const std::vector<Account>& accounts, const StringList& terms, size_t min_length, int this_year)
    : min_length_(min_length),
      accounts_(accounts.size()),
      this_year_(this_year),
      shelver_(options()),
      small_affixes_(usual_affixes(false, this_year)),
      capital_affixes_(usual_affixes(true, this_year)),
      personal_(small_affixes_.ranked(), capital_affixes_.ranked(), min_length),
      nothing_(shelve(set_of({{"", 1}}))),
      small_frames_(shelver_.shelve(small_affixes_.ranked())),
      capital_frames_(shelver_.shelve(capital_affixes_.ranked())) {
  gather_words(accounts, terms);
  stages_.push_back(first_stage());
  for (const auto& [kind, parts] :
       {std::pair(u64(0), small_affixes_.ranked()), {1, capital_affixes_.ranked()}, {2, words_.ranked()}})
    for (const Likely& part : top(parts, 5000))
      usual_chances_[mixed(key_of(part.frame(), false), kind)] = std::bit_cast<u32>(part.chance);
}

void Plan::note_source(Ranked texts, Source source, size_t shortest) {
  for (const Likely& text : texts)
    if (text.head_bytes >= shortest) sources_[key_of(text.head(), true)] = u32(source);
}

void Plan::gather_words(const std::vector<Account>& accounts, const StringList& terms) {
  const keyspace::BuiltInWords& lists = keyspace::built_in_words();
  add_by_rank(common_, lists.passwords, 0.13, 1, 0.78);
  add_by_rank(common_, lists.john_passwords, 0.05, 1, 0.78);
  for (const Likely& password : common_.ranked())
    if (const std::string_view core = dissect(password.head()).core; !core.empty())
      words_.add({ascii_lower(core)}, std::pow(password.chance, 0.85) * 0.45);
  add_by_rank(words_, lists.female_names, 0.08, 40);
  add_by_rank(words_, lists.male_names, 0.08, 30);
  add_by_rank(words_, lists.surnames, 0.05, 100);
  add_by_rank(words_, lists.spoken_words, 0.08, 800);
  add_by_rank(words_, lists.written_words, 0.06, 2000);
  add_by_rank(words_, split(office_words, ' '), 0.02, 3);
  for (const auto& [word, size] : lists.dictionary)
    words_.add({ascii_lower(word)}, (size <= 35 ? 8e-7 : 3e-7) * (word.size() > 9 ? 0.3 : 1));
  note_source(words_.ranked(), Source::word, 3);
  for (const char letter : byte_range('a', 'z')) {
    words_.add({{&letter, 1}}, letter == 'a' || letter == 'q' ? 0.002 : 0.0003);
    for (const char second : byte_range('a', 'z')) words_.add({Bytes{letter, second}}, 0.012 / 676);
  }
  for (const Account& account : std::span(accounts).first(std::min<size_t>(accounts.size(), 200000)))
    if (const std::vector<Bytes> forms = name_forms_of(account); account.has_user)
      for (const Bytes& form : std::span(forms).first(3))
        if (!form.empty()) words_.add({form}, 0.01 / double(accounts.size() + 20));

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
  words_.add(terms_.ranked(), 0.15);
}

double Plan::top_of_stage(size_t stage) { return std::array{2.0, 1e-5, 3e-8, 1e-9, 0.0}[stage]; }

const std::vector<Plan::Product>& Plan::stage(size_t number) {
  while (stages_.size() <= number)
    stages_.push_back(
        (this->*std::array{&Plan::changed_words, &Plan::made_up_words, &Plan::masks}[stages_.size() - 1])());
  return stages_[number];
}

std::vector<Plan::Product> Plan::first_stage() {
  FrameSet walks = keyboard_walks(), with_capitals = changed(words_.ranked(), capitalised), at_work;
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
  words_.add(top(walks.ranked(), 3000), 0.01);
  FrameSet whole = set_of({{"", 1}});
  whole.add(common_.ranked(), 1);
  whole.add(walks.ranked(), 0.008);
  small_words_ = shelver_.shelve(words_.ranked());
  capital_words_ = shelve(std::move(with_capitals));
  return {{shelve(std::move(whole)), nothing_, 1},
          {small_frames_, small_words_, for_small},
          {capital_frames_, capital_words_, for_capitals}};
}

// Capitals and swaps, dates and other numbers, and pairs of words.
std::vector<Plan::Product> Plan::changed_words() {
  const Ranked words = words_.ranked();
  FrameSet small, capitals = changed(top(words, 60000), in_capitals), swapped_capitals;
  for (const Likely& word : top(words, 12000)) {
    const std::string_view text = word.head();
    for_each_swap(text, [&](std::string_view swapped, double chance) {
      small.add({swapped}, word.chance * chance);
      swapped_capitals.add({capitalised(swapped)}, word.chance * chance);
    });
    small.add({Bytes(text).append(text)}, 0.15 * word.chance);
    small.add({Bytes(text.rbegin(), text.rend())}, 0.05 * word.chance);
    small.add({Bytes(text).append(1, text.back())}, 0.1 * word.chance);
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
  std::vector<Product> products = {{small_frames_, shelve(std::move(small)), 0.015},
                                   {small_frames_, shelve(std::move(capitals)), 0.015},
                                   {capital_frames_, shelve(std::move(swapped_capitals)), 0.012},
                                   {shelve(std::move(numbers)), nothing_, 1},
                                   {shelve(std::move(five_digits)), shelve(std::move(more_digits)), 1}};
  // The first word and the affixes are a frame for the second.
  for (const bool has_capitals : {false, true}) {
    FrameSet firsts, joined, frames;
    add_by_rank(firsts,
                split("my love ilove the i big mr im lil iam baby super little dr red blue bad hot black a", ' '), 0.25,
                3);
    add_by_rank(firsts, keyspace::built_in_words().spoken_words, 0.25, 30);
    firsts.add(words, 0.5);
    if (has_capitals) firsts = changed(firsts.ranked(40000), capitalised);
    add_lengthened(joined, firsts.ranked(), Spot::before_gap, separators.ranked(), 100000);
    for_likeliest_pairs(joined.ranked(), (has_capitals ? capital_affixes_ : small_affixes_).ranked(), 300000,
                        [&](const Likely& first, const Likely& affixes, double chance) {
                          frames.add({Bytes(affixes.head()).append(first.head()), affixes.tail()},
                                     chance * (affixes.frame().tail.empty() ? 2 : 0.7));
                        });
    const keyspace::SharedShelf shelf = shelve(std::move(frames));
    products.push_back({shelf, small_words_, has_capitals ? 0.006 : 0.06});
    if (has_capitals) products.push_back({shelf, shelve(changed(top(words, 60000), capitalised)), 0.012});
  }
  return products;
}

// Names and words of other languages, initials, and a word with a letter more.
std::vector<Plan::Product> Plan::made_up_words() {
  FrameSet all, letters, spelled = markov_.emplace().texts({3, 10, true, true, true}, 700000);
  all.add(spelled.ranked(), 0.5);
  for (const char letter : byte_range('a', 'z'))
    letters.add({{&letter, 1}}, letter == 's' || letter == 'a' || letter == 'y' ? 0.1 : 0.028);
  add_lengthened(all, letters.ranked(), Spot::before_gap, words_.ranked(), 150000, 0.08);
  add_lengthened(all, words_.ranked(), Spot::before_gap, letters.ranked(), 250000, 0.17);
  for (size_t n = 0; n < size_t(26) * 26 * 26; ++n)
    all.add({Bytes{char('a' + n % 26), char('a' + n / 26 % 26), char('a' + n / 676)}}, 0.1 / 17576);
  const keyspace::SharedShelf with_capitals = shelve(changed(top(all.ranked(), 300000), capitalised));
  return {{small_frames_, shelve(std::move(all)), 0.2}, {capital_frames_, with_capitals, 0.025}};
}

// All texts of up to six characters, and the likeliest of up to nine.
std::vector<Plan::Product> Plan::masks() {
  constexpr size_t all_of_three = 2000000;
  const Markov& markov = markov_.value();
  return {
      {shelve(markov.texts({1, 2, true, true}, all_of_three)), nothing_, 0.01},
      {shelve(markov.texts({3, 3, true, false}, all_of_three)), shelve(markov.texts({0, 3, false, true}, all_of_three)),
       0.08},
      {shelve(markov.texts({4, 4, true, false}, 1000000)), shelve(markov.texts({3, 5, false, true}, 1500000)), 0.25}};
}

// Each time that it has been seen twice as often, unless it was about as likely already.
void Plan::learn_part(FrameSet& news, Frame part, u64 kind) {
  const u64 key = mixed(key_of(part, false), kind);
  const u32 times = ++times_seen_[key];
  const double chance = (times - 0.7) / double(accounts_ + 10);
  if (std::has_single_bit(times) && chance > 3 * std::bit_cast<float>(usual_chances_.at(key))) news.add(part, chance);
}

void Plan::learn(std::string_view password, bool is_personal) {
  new_passwords_.add({password}, is_personal ? 0.1 / double(accounts_) : 1);
  const auto [core, affixes] = dissect(password);
  if (core.empty()) return;
  const bool has_capitals = core != ascii_lower(core);
  learn_part(new_affixes_[size_t(has_capitals)], affixes, u64(has_capitals));
  if (is_personal) return;
  learn_part(new_cores_, {core}, 2);
  for (const Bytes& other : {ascii_lower(core), without_swaps(core), capitalised(without_swaps(core))})
    if (other != core && times_seen_[mixed(key_of(other), 3)]++ == 0 && new_cores_.size() != 0)
      new_cores_.add({other}, 0.1 / double(accounts_ + 10));
}

const std::vector<Plan::Product>& Plan::lessons() {
  const auto take = [&](FrameSet& news) { return shelve(std::exchange(news, FrameSet())); };
  if (new_passwords_.size() != 0) lessons_.push_back({take(new_passwords_), nothing_, 1});
  if (new_cores_.size() != 0) {
    const keyspace::SharedShelf cores = take(new_cores_);
    lessons_.insert(lessons_.end(), {{small_frames_, cores, 0.25}, {capital_frames_, cores, 0.25}});
  }
  for (const bool has_capitals : {false, true})
    if (FrameSet& news = new_affixes_[size_t(has_capitals)]; news.size() != 0)
      lessons_.push_back({take(news), has_capitals ? capital_words_ : small_words_, 0.4});
  return lessons_;
}

}  // namespace quern::audit
