// Where a file declares what, found by brackets alone. Only what the hash uses is read later, so a file may come whole,
// with its classes, its other functions and its `main`.
#pragma once

#include <deque>
#include <set>

#include "lang/lexer.h"

namespace quern::lang {

// Its places are numbers of tokens.
struct Declaration {
  enum class Kind : u8 { function, variable, enumerator, alias, record, initialiser };

  Kind kind;
  std::string_view name, scope;  // the second is the class or namespace around it
  size_t begin;                  // of its type
  size_t at;                     // of its name; of a later variable in a list, of what follows the comma
  size_t parameters = 0;         // just inside their bracket
  size_t body = 0, end = 0;      // the first is at { or =>
  std::vector<std::string_view> type_parameters{};
  bool is_in_library = false;
  bool is_later = false;  // in a list of variables or enumerators
};

struct Outline {
  std::deque<Declaration> declarations;
  std::set<std::string_view> scopes;

  // The tokens from `begin` on, up to their end.
  void add(const std::vector<Token>& tokens, size_t begin, bool is_library);
};

// Just after the bracket that closes the one at `open`, or at the end.
size_t after_bracket(const std::vector<Token>& tokens, size_t open);
// The first of these symbols that is in no bracket, or else what closes the bracket around, or the end.
size_t next_among(const std::vector<Token>& tokens, size_t at, std::string_view symbols);

}  // namespace quern::lang
