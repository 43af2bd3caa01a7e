// It refuses nothing, since a file may hold much that the hash never uses. A bad token is an error when it is read.
#pragma once

#include "lang/language.h"
#include "lang/syntax.h"

namespace quern::lang {

struct Token {
  enum class Kind : u8 { word, number, string, symbol, bad, end };

  Kind kind;
  std::string_view text;
  Place place;
  bool starts_line = false, follows_space = false;
  u64 value = 0;  // of a number, as are the next two
  Type type{};
  bool is_character = false;
};

// The last is the end. `std::` and `System.` are skipped.
std::vector<Token> tokens_of(std::string_view text, Language language);

// Why it is bad.
std::string objection_to(const Token& token);
// A string's bytes, in UTF-8, or nothing if it has an unknown escape.
std::optional<Bytes> contents_of(std::string_view quoted);

}  // namespace quern::lang
