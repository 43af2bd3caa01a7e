#include "lang/lexer.h"

#include <algorithm>
#include <charconv>
#include <tuple>

#include "base/text.h"

namespace quern::lang {
namespace {

bool is_word_character(char c) { return std::isalnum(u8(c)) != 0 || c == '_'; }

// Its type is the first that holds it. Java has no unsigned types, and C# no octal.
bool read_number(Token& token, Language language) {
  std::string digits = ascii_lower(token.text);
  std::erase_if(digits, [](char c) { return c == '\'' || c == '_'; });
  const bool is_octal = digits[0] == '0' && language != Language::csharp;
  const int base = digits.starts_with("0x") ? 16 : digits.starts_with("0b") ? 2 : is_octal ? 8 : 10;
  const auto [after, error] =
      std::from_chars(&digits[base == 16 || base == 2 ? 2 : 0], digits.data() + digits.size(), token.value, base);
  const std::string_view suffix(after);
  if (error != std::errc() || !(suffix.empty() || is_among(suffix, "u l ul lu ll ull llu i64 ui64"))) return false;
  const bool is_unsigned = suffix.find('u') != std::string_view::npos, is_long = suffix.size() != size_t(is_unsigned);
  if (language == Language::java) {
    token.type = {u8(is_long ? 64 : 32), true};
    return token.value <= token.type.mask();
  }
  for (const Type type : {Type{32, true}, Type{32, false}, Type{64, true}, Type{64, false}}) {
    token.type = type;
    const bool is_allowed = (type.bits == 64 || !is_long) &&
                            (type.is_signed ? !is_unsigned : is_unsigned || base != 10 || language == Language::csharp);
    if (is_allowed && token.value <= type.mask() >> int(type.is_signed)) break;
  }
  return true;
}

bool read_character(Token& token, Language language) {
  const std::optional<Bytes> bytes = contents_of(token.text);
  const bool is_wide = language != Language::cpp || token.text[0] != '\'';
  const Bytes units = is_wide ? to_utf16le(bytes.value_or("")) : bytes.value_or("");
  if (units.size() != (is_wide ? 2 : 1)) return false;
  token.is_character = true;
  std::tie(token.type, token.value) =
      std::pair(is_wide ? Type{16, false} : Type{8, true}, from_little_endian(units)[0]);
  return true;
}

class Lexer {
 public:
  Lexer(std::string_view text, Language language) : rest_(text), language_(language) {}

  std::vector<Token> all() {
    std::vector<Token> tokens;
    for (bool is_over = false; !is_over; is_over = tokens.back().kind == Token::Kind::end) {
      const size_t before = rest_.size();
      const bool starts_line = skip_spaces() || tokens.empty(), follows_space = rest_.size() != before;
      Token& token = tokens.emplace_back(next());
      std::tie(token.starts_line, token.follows_space) = std::pair(starts_line, follows_space);
    }
    return tokens;
  }

 private:
  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    for (const char c : taken) place_ = c == '\n' ? Place{place_.line + 1, 1} : Place{place_.line, place_.column + 1};
    rest_.remove_prefix(taken.size());
    return taken;
  }

  // Says whether a line has ended. Web pages indent with no-break spaces.
  bool skip_spaces() {
    for (bool has_ended = false;;) {
      size_t length = 0;
      for (const std::string_view skipped : {"std::", "System.", "\xc2\xa0", "\\\n"})
        if (rest_.starts_with(skipped)) length = skipped.size();
      if (rest_.starts_with("//")) length = std::min(rest_.find('\n'), rest_.size());
      if (rest_.starts_with("/*") && rest_.find("*/", 2) != std::string_view::npos) length = rest_.find("*/", 2) + 2;
      if (!rest_.empty() && std::isspace(u8(rest_[0])) != 0) length = 1;
      if (length == 0) return has_ended;
      has_ended |= take(length) == "\n";
    }
  }

  Token next() {
    using enum Token::Kind;
    const Place start = place_;
    if (rest_.empty()) return {end, "the end", start};
    if (rest_.starts_with("/*")) return {bad, take(rest_.size()).substr(0, 2), start};
    if (const size_t quote = rest_.substr(0, 3).find_first_of("'\"");
        quote == 0 || (quote <= 2 && is_among(rest_.substr(0, quote), "L u u8 @")))
      return quoted(quote);
    if (std::isdigit(u8(rest_[0])) != 0) {
      const auto* stop =
          std::ranges::find_if_not(rest_, [](char c) { return is_word_character(c) || c == '\'' || c == '.'; });
      Token token{number, take(size_t(stop - rest_.begin())), start};
      if (!read_number(token, language_)) token.kind = bad;
      return token;
    }
    if (is_word_character(rest_[0]))
      return {word, take(size_t(std::ranges::find_if_not(rest_, is_word_character) - rest_.begin())), start};
    for (size_t length = std::min<size_t>(4, rest_.size()); length > 1; --length)
      if (is_among(rest_.substr(0, length),
                   ">>>= >>> <<= >>= ... << >> <= >= == != && || ++ -- += -= *= /= %= &= |= ^= :: -> => ## ??") &&
          rest_.substr(0, length).find(' ') == std::string_view::npos)
        return {symbol, take(length), start};
    const bool is_known = std::string_view("+-*/%&|^~!<>=?:;,.()[]{}#@").find(rest_[0]) != std::string_view::npos;
    return {is_known ? symbol : bad, take(std::max<size_t>(1, utf8_length(rest_))), start};
  }

  Token quoted(size_t quote) {
    const Place start = place_;
    size_t at = quote + 1;
    while (at < rest_.size() && rest_[at] != rest_[quote] && rest_[at] != '\n')
      at += rest_[at] == '\\' && rest_[0] != '@' ? 2u : 1u;
    if (at >= rest_.size() || rest_[at] == '\n') return {Token::Kind::bad, take(quote + 1), start};
    Token token{rest_[quote] == '"' ? Token::Kind::string : Token::Kind::number, take(at + 1), start};
    if (token.kind == Token::Kind::string ? !contents_of(token.text) : !read_character(token, language_))
      token.kind = Token::Kind::bad;
    return token;
  }

  std::string_view rest_;
  Language language_;
  Place place_;
};

}  // namespace

std::vector<Token> tokens_of(std::string_view text, Language language) { return Lexer(text, language).all(); }

std::string objection_to(const Token& token) {
  if (token.text == "/*") return "this comment is not closed";
  if (std::isdigit(u8(token.text[0])) != 0)
    return fmt::format("'{:.40}' is not an integer of up to 64 bits, or of its type", token.text);
  if (token.text.ends_with('\'')) return "this is not one character";
  if (token.text.ends_with('"')) return "this string is not closed, or has an unknown escape";
  return fmt::format("'{}' has no meaning here", printable(token.text));
}

std::optional<Bytes> contents_of(std::string_view quoted) {
  std::string_view rest = quoted.substr(quoted.find_first_of("'\"") + 1);
  rest.remove_suffix(1);
  Bytes bytes;
  while (!rest.empty()) {
    const size_t named = rest.size() > 1 ? std::string_view("nrtvfab\\'\"?").find(rest[1]) : std::string_view::npos;
    if (rest[0] != '\\' || quoted[0] == '@' || named != std::string_view::npos) {
      const bool is_escape = rest[0] == '\\' && quoted[0] != '@';
      bytes += is_escape ? "\n\r\t\v\f\a\b\\'\"?"[named] : rest[0];
      rest.remove_prefix(is_escape ? 2 : 1);
      continue;
    }
    const bool is_hex = rest.starts_with("\\x"), is_unit = rest.starts_with("\\u");
    const std::string_view digits = rest.substr(is_hex || is_unit ? 2 : 1, is_unit ? 4 : is_hex ? 2 : 3);
    unsigned code = 0;
    const auto [end, error] =
        std::from_chars(digits.data(), digits.data() + digits.size(), code, is_hex || is_unit ? 16 : 8);
    if (error != std::errc() || (!is_unit && code > 255)) return std::nullopt;
    if (is_unit && code >= 0x800) bytes += {char(0xe0 | code >> 12), char(0x80 | (code >> 6 & 63))};
    if (is_unit && code >= 0x80 && code < 0x800) bytes += char(0xc0 | code >> 6);
    bytes += char(is_unit && code >= 0x80 ? 0x80 | (code & 63) : code);
    rest.remove_prefix(size_t(end - rest.data()));
  }
  return bytes;
}

}  // namespace quern::lang
