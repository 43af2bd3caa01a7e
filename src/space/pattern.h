// Patterns: hashcat's masks, with ?w for a word and ?{MIN,MAX} to repeat what came before.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "space/string_list.h"

namespace quern {

constexpr size_t most_optional_repeats = 1024;

using Strings = std::shared_ptr<const StringList>;

struct Element {
  Strings choices;
  size_t fewest = 1, most = 1;
};
using Pattern = std::vector<Element>;

// What ?1 to ?8 and ?w stand for.
struct Alphabets {
  std::array<Strings, 8> custom_sets{};
  std::vector<Strings> word_lists{};
};

// A set as -1 to -8 take it: characters and ?x names, or pairs of hex digits and ?x names. Repeats are dropped.
Strings parse_set(std::string_view text, const Alphabets& alphabets, bool hex = false);

Pattern parse_pattern(std::string_view text, const Alphabets& alphabets);

}  // namespace quern
