#pragma once

#include "lang/syntax.h"

namespace quern::lang {

struct Token {
  enum class Kind { word, number, symbol, end };

  Kind kind;
  std::string_view text;
  Place place;
  u64 value = 0;  // of a number, as is the next
  Type type{};
};

// The last is the end. `#define NAME ...` is expanded, `#include` and `#pragma` are skipped, and so is `std::`.
std::vector<Token> tokens_of(std::string_view text, const Source& source);

}  // namespace quern::lang
