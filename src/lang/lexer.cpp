#include "lang/lexer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include "base/text.h"

namespace quern::lang {
namespace {

bool is_word_character(char c) { return std::isalnum(u8(c)) != 0 || c == '_'; }

class Lexer {
 public:
  Lexer(std::string_view text, const Source& source) : rest_(text), source_(source) {}

  std::vector<Token> all() {
    std::vector<Token> tokens;
    for (skip_spaces(true); !rest_.empty(); skip_spaces(true)) {
      if (rest_[0] == '#')
        directive();
      else
        add_next(tokens);
    }
    tokens.push_back({Token::Kind::end, "the end", place_});
    return tokens;
  }

 private:
  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    for (const char c : taken) place_ = c == '\n' ? Place{place_.line + 1, 1} : Place{place_.line, place_.column + 1};
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view take_word() {
    return take(size_t(std::ranges::find_if_not(rest_, is_word_character) - rest_.begin()));
  }

  void skip_spaces(bool line_ends_too) {
    while (!rest_.empty()) {
      if (rest_.starts_with("//")) {
        take(rest_.find('\n'));
      } else if (rest_.starts_with("/*")) {
        const size_t end = rest_.find("*/", 2);
        if (end == std::string_view::npos) source_.fail(place_, "this comment is not closed");
        take(end + 2);
      } else if (rest_.starts_with("std::") || rest_.starts_with("\xc2\xa0")) {  // web pages indent with the second
        take(rest_[0] == 's' ? 5 : 2);
      } else if (std::isspace(u8(rest_[0])) != 0 && (line_ends_too || rest_[0] != '\n')) {
        take(1);
      } else {
        return;
      }
    }
  }

  void directive() {
    const Place start = place_;
    take(1);
    skip_spaces(false);
    const std::string_view kind = take_word();
    if (kind == "include" || kind == "pragma") return void(take(rest_.find('\n')));
    skip_spaces(false);
    const std::string_view name = take_word();
    if (kind != "define" || name.empty() || rest_.starts_with('('))
      source_.fail(start, "of the preprocessor there is only #define without arguments; write a function instead");
    std::vector<Token> meaning;
    for (skip_spaces(false); !rest_.empty() && rest_[0] != '\n'; skip_spaces(false)) add_next(meaning);
    macros_[name] = std::move(meaning);
  }

  void add_next(std::vector<Token>& tokens) {
    const Token token = next();
    const auto macro = macros_.find(token.text);
    if ((count_ += macro == macros_.end() ? 1 : macro->second.size()) > largest_source)
      source_.fail(token.place, "the macros make this too large");
    if (macro == macros_.end()) return tokens.push_back(token);
    for (const Token& part : macro->second) tokens.emplace_back(part).place = token.place;
  }

  Token next() {
    const Place start = place_;
    if (std::isdigit(u8(rest_[0])) != 0) return number();
    if (rest_[0] == '\'') return character();
    if (is_word_character(rest_[0])) return {Token::Kind::word, take_word(), start};
    for (const std::string_view symbol : split("<<= >>= << >> <= >= == != && || ++ -- += -= *= /= %= &= |= ^=", ' '))
      if (rest_.starts_with(symbol)) return {Token::Kind::symbol, take(symbol.size()), start};
    if (std::string_view("+-*/%&|^~!<>=?:;,.()[]{}").find(rest_[0]) == std::string_view::npos)
      source_.fail(start, fmt::format("'{}' has no meaning here",
                                      printable(rest_.substr(0, std::max<size_t>(1, utf8_length(rest_))))));
    return {Token::Kind::symbol, take(1), start};
  }

  // Its type is the first that holds it, as in C.
  Token number() {
    const Place start = place_;
    const auto* end = std::ranges::find_if_not(rest_, [](char c) { return is_word_character(c) || c == '\''; });
    Token token{Token::Kind::number, take(size_t(end - rest_.begin())), start};
    std::string digits = ascii_lower(token.text);
    std::erase(digits, '\'');
    const int base = digits.starts_with("0x") ? 16 : digits.starts_with("0b") ? 2 : digits[0] == '0' ? 8 : 10;
    const auto [after, error] =
        std::from_chars(&digits[base == 16 || base == 2 ? 2 : 0], digits.data() + digits.size(), token.value, base);
    const std::string_view suffix(after);
    if (error != std::errc() || std::ranges::count(split(" u l ul lu ll ull llu i64 ui64", ' '), suffix) == 0)
      source_.fail(start, fmt::format("'{:.40}' is not an integer of up to 64 bits", token.text));
    const bool is_unsigned = suffix.find('u') != std::string_view::npos;
    for (const Type type : {Type{32, true}, Type{32, false}, Type{64, true}, Type{64, false}}) {
      token.type = type;
      const bool is_allowed = (type.bits == 64 || suffix.size() == size_t(is_unsigned)) &&
                              (type.is_signed ? !is_unsigned : is_unsigned || base != 10);
      if (is_allowed && token.value <= type.mask() >> int(type.is_signed)) break;
    }
    return token;
  }

  Token character() {
    const Place start = place_;
    const std::string_view text = take(std::min(rest_.find('\'', rest_.starts_with("'\\") ? 3 : 2), size_t(7)) + 1),
                           inner = text.substr(1, text.size() - 2);
    const auto finish = [&](unsigned byte) { return Token{Token::Kind::number, text, start, u32(std::int8_t(byte))}; };
    if (text.size() >= 3 && text.ends_with('\'')) {
      if (inner.size() == 1) return finish(u8(inner[0]));
      const size_t named = std::string_view("nrt\\'\"").find(inner[1]);
      if (inner[0] == '\\' && inner.size() == 2 && named != std::string_view::npos)
        return finish(u8("\n\r\t\\'\""[named]));
      unsigned byte = 0;
      const auto [end, error] = std::from_chars(inner.data() + (inner[1] == 'x' ? 2 : 1), inner.data() + inner.size(),
                                                byte, inner[1] == 'x' ? 16 : 8);
      if (inner[0] == '\\' && error == std::errc() && end == inner.data() + inner.size() && byte < 256)
        return finish(byte);
    }
    source_.fail(start, "this is not one character");
  }

  std::string_view rest_;
  const Source& source_;
  Place place_;
  std::map<std::string_view, std::vector<Token>> macros_;
  size_t count_ = 0;
};

}  // namespace

std::vector<Token> tokens_of(std::string_view text, const Source& source) { return Lexer(text, source).all(); }

}  // namespace quern::lang
