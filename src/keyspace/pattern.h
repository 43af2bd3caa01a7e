// Patterns: hashcat's masks, with ?w for a word, ?(this|that) for alternatives, and ?{MIN,MAX} to repeat what came
// before.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "keyspace/word_list.h"

namespace quern::keyspace {

constexpr size_t max_optional_repeats = 1024;

// It draws on `choices`, or else on `list`.
struct Element {
  Strings choices;
  size_t minimum = 1, maximum = 1;
  std::shared_ptr<WordList> list{};

  size_t radix() const { return list ? list->size() : choices->size(); }
  size_t longest() const { return list ? list->longest() : choices->longest(); }
};
using Pattern = std::vector<Element>;

// What ?1 to ?8 and ?w stand for.
struct Alphabets {
  std::array<Strings, 8> custom_sets{};
  std::vector<Element> word_lists{};
  std::function<void(size_t number, const Strings& custom_set)> on_use{};
};

// A set as -1 to -8 take it: characters and ?x names, or pairs of hex digits and ?x names. Repeats are dropped.
Strings parse_set(std::string_view text, const Alphabets& alphabets, bool hex = false);

Pattern parse_pattern(std::string_view text, const Alphabets& alphabets, bool hex = false);

// A line of a .hcmask file: up to eight sets and then a pattern, with commas between. A backslash escapes.
// `set_text` may replace a set that names a file.
Pattern parse_mask_line(std::string_view line, Alphabets alphabets, bool hex,
                        const std::function<std::string(const std::string&)>& set_text = std::identity());

// A pattern's first `minimum` positions, then one more, and so on up to `maximum`.
std::vector<Pattern> increments_of(const Pattern& pattern, size_t minimum, size_t maximum);

}  // namespace quern::keyspace
