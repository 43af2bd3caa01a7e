#include "audit/habits.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "keyspace/built_in_words.h"
#include "keyspace/keyboard.h"

namespace quern::audit {
namespace {

using keyspace::FrameSet;
using keyspace::Spot;

constexpr std::string_view swapped_letters = "oaeisaistlg", look_alikes = "0@31$4!5719";

bool is_letter(char c) { return std::isalpha(u8(c)) != 0 || u8(c) >= 0x80; }

void add_in_turn(FrameSet& to, std::string_view texts, double share) {
  const std::vector<std::string_view> all = split(texts, ' ');
  for (size_t rank = 0; rank < all.size(); ++rank)
    to.add({all[rank]}, share / double(rank + 1) / std::log(double(all.size()) + 1));
}

// Years of birth, and those in which a password may have been set.
double chance_of_year(int year, int this_year, double for_recent) {
  const double age = this_year - year;
  return (1 - for_recent) * std::exp(-std::pow((age - 33) / 19, 2)) / 34 +
         for_recent * (age < 0 ? 0.05 : 0.22 * std::pow(0.76, age));
}

FrameSet numbers(bool for_capitals, int this_year) {
  FrameSet all, learnt;
  for (const auto* list : {&keyspace::built_in_words().passwords, &keyspace::built_in_words().john_passwords})
    for (const std::string_view password : *list)
      if (const auto [core, affixes] = dissect(password); core.size() > 2 && !affixes.tail.empty())
        learnt.add({affixes.tail}, 1);
  learnt.turn_counts_into_chances();
  all.add(learnt.ranked(), 0.25);
  add_in_turn(all,
              "123 1 12 01 1234 2 12345 11 123456 321 007 111 00 666 777 101 000 789 456 143 123456789 1111 0000 999",
              0.13);
  for (size_t digits = 1, count = 10; digits <= 5; ++digits, count *= 10)
    for (size_t n = 0; n < count; ++n)
      all.add({fmt::format("{:0{}}", n, digits)},
              std::array{0.08, 0.17, 0.06, 0.04, 0.006}[digits - 1] / double(count));
  for (int year = this_year - 90; year <= this_year + 1; ++year) {
    const double chance = chance_of_year(year, this_year, for_capitals ? 0.6 : 0.2);
    all.add({std::to_string(year)}, (for_capitals ? 0.2 : 0.12) * chance);
    all.add({fmt::format("{:02}", year % 100)}, 0.07 * chance);
  }
  for (int month = 1; month <= 12; ++month) {
    for (int day = 1; day <= 31; ++day) {
      all.add({fmt::format("{:02}", day)}, 0.05 / 372);
      for (const auto& [first, second] : {std::pair(day, month), {month, day}}) {
        all.add({fmt::format("{:02}{:02}", first, second)}, 0.012 / 372);
        for (int year = this_year - 60; year <= this_year; ++year)
          all.add({fmt::format("{:02}{:02}{:02}", first, second, year % 100)},
                  0.004 / 372 * chance_of_year(year, this_year, 0.1));
      }
    }
  }
  return all;
}

void add_walk(FrameSet& to, Bytes walk, double chance) {
  for (const double direction : {1.0, 0.15}) {
    to.add({walk}, chance * direction);
    if (walk.size() <= 6) to.add({walk + walk}, 0.1 * chance * direction);
    Bytes shifted = walk;
    std::ranges::transform(shifted, shifted.begin(), keyspace::with_other_shift);
    to.add({shifted}, 0.05 * chance * direction);
    to.add({walk + shifted}, 0.03 * chance * direction);
    to.add({shifted + walk}, 0.01 * chance * direction);
    for (size_t held = 1; held < std::min<size_t>(walk.size(), 9); ++held) {
      to.add({shifted.substr(0, held) + walk.substr(held)}, 0.005 * chance * direction);
      to.add({walk.substr(0, held) + shifted.substr(held)}, 0.005 * chance * direction);
    }
    std::ranges::reverse(walk);
  }
}

}  // namespace

Dissected dissect(std::string_view password) {
  const auto first = size_t(std::ranges::find_if(password, is_letter) - password.begin());
  if (first == password.size()) return {"", {"", password}};
  const auto end = size_t(password.rend() - std::find_if(password.rbegin(), password.rend(), is_letter));
  return {password.substr(first, end - first), {password.substr(0, first), password.substr(end)}};
}

Bytes in_capitals(std::string_view word) {
  Bytes changed(word);
  for (char& c : changed) c = u8(c - 'a') < 26 ? char(c - 32) : c;
  return changed;
}

Bytes capitalised(std::string_view word) {
  return in_capitals(word.substr(0, 1)).append(word.substr(std::min<size_t>(word.size(), 1)));
}

// Each subset of the five usual swaps, and each other swap alone or with those. A letter is swapped everywhere, or
// once.
void for_each_swap(std::string_view word, const std::function<void(std::string_view, double)>& visit) {
  constexpr size_t usual = 5;
  const std::string lower = ascii_lower(word);
  unsigned present = 0;
  for (size_t k = 0; k < swapped_letters.size(); ++k)
    present |= unsigned(lower.find(swapped_letters[k]) != Bytes::npos) << k;
  const auto with = [&](unsigned swaps, double chance) {
    for (const size_t from : {0u, 1u}) {  // a capital at the start may stay
      Bytes swapped(word);
      for (size_t k = swapped_letters.size(); k-- > 0;)
        for (size_t i = from; i < word.size() && (swaps >> k & 1) != 0; ++i)
          if (lower[i] == swapped_letters[k] && swapped[i] == word[i]) swapped[i] = look_alikes[k];
      if (swapped != word) visit(swapped, chance / 2);
    }
  };
  const unsigned common = present % (1u << usual);
  for (unsigned swaps = common; swaps != 0; swaps = (swaps - 1) & common)
    with(swaps, (swaps == common || std::has_single_bit(swaps) ? 0.12 : 0.05) * ((swaps & 16) != 0 ? 0.4 : 1));
  for (size_t k = 0; k < swapped_letters.size(); ++k) {
    if ((present >> k & 1) == 0) continue;
    if (k >= usual) with(1u << k, 0.025), with(1u << k | common % 16, 0.025), with(1u << k | common, 0.005);
    for (const size_t at : {lower.find(swapped_letters[k]), lower.rfind(swapped_letters[k])})
      visit(Bytes(word).replace(at, 1, 1, look_alikes[k]), 0.006);
  }
}

Bytes without_swaps(std::string_view word, char for_one) {
  Bytes plain = ascii_lower(word);
  for (char& c : plain)
    if (const size_t k = look_alikes.find(c); k != std::string_view::npos) c = c == '1' ? for_one : swapped_letters[k];
  return plain;
}

// A capital is often there for a rule, which asks for a digit and a symbol too.
FrameSet usual_affixes(bool for_capitals, int this_year) {
  FrameSet all, bare, last_symbols, inner_symbols, in_front, of_numbers = numbers(for_capitals, this_year);
  bare.add({""}, 1);
  add_in_turn(
      last_symbols,
      "! . @ * $ # ? !! _ !!! + - % & !@# .. ... = ** $$ !@ ) ~ , ; / ^ :) <3 @@ ## !? ( : ' ` \" [ ] { } | \\ < >",
      0.7);
  last_symbols.add({"!"}, 0.3);
  add_in_turn(inner_symbols, "@ _ . # - ! * $ & + = % / ?", 0.97);
  inner_symbols.add({" "}, 0.03);
  const keyspace::Ranked digits = of_numbers.ranked();
  const auto share = [&](double for_small, double with_capitals) { return for_capitals ? with_capitals : for_small; };
  all.add({""}, share(0.24, 0.09));
  add_lengthened(all, bare.ranked(), Spot::end, digits, 200000, share(0.63, 0.52));
  add_lengthened(all, bare.ranked(), Spot::end, last_symbols.ranked(), 100, share(0.025, 0.035));
  for (const bool is_symbol_last : {true, false}) {
    FrameSet half;
    add_lengthened(half, bare.ranked(), Spot::end, is_symbol_last ? digits : inner_symbols.ranked(), 12000);
    add_lengthened(all, half.ranked(), Spot::end, is_symbol_last ? last_symbols.ranked() : digits, 40000,
                   is_symbol_last ? share(0.02, 0.19) : share(0.025, 0.12));
  }
  FrameSet phrases;
  add_in_turn(phrases, "4life 4ever 4me 4u 4eva 2u", 0.004);
  add_lengthened(all, bare.ranked(), Spot::end, phrases.ranked(), 100);
  add_lengthened(in_front, bare.ranked(), Spot::before_gap, digits, 12000, share(0.04, 0.02));
  add_lengthened(in_front, bare.ranked(), Spot::before_gap, last_symbols.ranked(), 100, share(0.004, 0.008));
  all.add(in_front.ranked(), 1);
  add_lengthened(all, in_front.ranked(), Spot::end, digits, 15000, share(0.15, 0.4));
  add_lengthened(all, in_front.ranked(), Spot::end, last_symbols.ranked(), 4000, share(0.05, 0.3));
  for (const keyspace::Likely& both : digits.first(std::min<size_t>(digits.size(), 200)))
    all.add({both.head(), both.head()}, 0.002 * both.chance);
  return all;
}

// Blocks of keys, taken by rows or by columns, to and fro or not; and runs of the alphabet or of one key.
FrameSet keyboard_walks() {
  using keyspace::plain_keys;
  FrameSet all;
  const auto add_block = [&](size_t top, size_t rows, size_t left, size_t columns, double chance) {
    for (size_t way = 0; way < 8; ++way) {
      const bool by_columns = (way & 1) != 0, turns = (way & 2) != 0, goes_up = (way & 4) != 0;
      Bytes walk;
      for (size_t i = 0; i < rows * columns; ++i) {
        const size_t length = by_columns ? rows : columns, line = i / length,
                     along = turns && line % 2 == 1 ? length - 1 - i % length : i % length;
        const size_t y = by_columns ? along : line, x = left + (by_columns ? line : along);
        const std::string_view row = plain_keys[top + (goes_up ? rows - 1 - y : y)];
        if (x < row.size()) walk += row[x];
      }
      add_walk(all, walk, chance * (turns ? 0.15 : 1) * (goes_up ? 0.2 : 1));
    }
  };
  for (size_t top = 0; top < 4; ++top)
    for (size_t rows = 1; top + rows <= 4; ++rows)
      for (size_t left = 1; left <= 9; ++left)
        for (size_t columns = divide_up<size_t>(3, rows); left + columns <= 13 && rows * columns <= 20; ++columns)
          add_block(top, rows, left, columns,
                    (left == 1 ? 0.003 : 0.00015) * (rows * columns < 6 || rows * columns > 10 ? 0.4 : 1));
  for (size_t length = 3; length <= 12; ++length) {
    for (const char key : byte_range('!', '~'))
      all.add({Bytes(length, key)}, std::isalnum(u8(key)) != 0 && !std::isupper(u8(key)) ? 1e-4 : 1e-5);
    add_walk(all, byte_range('a', 'a' + int(length) - 1), 0.002);
  }
  return all;
}

FrameSet dates(int this_year) {
  FrameSet all;
  for (int year = this_year - 80; year <= this_year; ++year) {
    const double chance = chance_of_year(year, this_year, 0.05) / 372;
    for (int month = 1; month <= 12; ++month) {
      for (int day = 1; day <= 31; ++day) {
        for (const auto& [form, share] : {std::pair("{0:02}{1:02}{3:02}", 0.33),
                                          {"{1:02}{0:02}{3:02}", 0.17},
                                          {"{0:02}{1:02}{2}", 0.24},
                                          {"{1:02}{0:02}{2}", 0.06},
                                          {"{2}{1:02}{0:02}", 0.06},
                                          {"{3:02}{1:02}{0:02}", 0.06},
                                          {"{0}{1}{2}", 0.04},
                                          {"{0:02}.{1:02}.{2}", 0.01},
                                          {"{1}{0}{3:02}", 0.03}})
          all.add({fmt::format(fmt::runtime(form), day, month, year, year % 100)}, share * chance);
      }
    }
  }
  return all;
}

}  // namespace quern::audit
