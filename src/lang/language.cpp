#include "lang/language.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "lang/lexer.h"

namespace quern::lang {
namespace {

struct Signs {
  const char* language;
  std::string_view extensions, words;
};

std::string extension_of(std::string_view file_name) {
  return file_name.find('.') == std::string_view::npos ? "?" : ascii_lower(file_name.substr(file_name.rfind('.') + 1));
}

size_t count_among(const std::vector<Token>& tokens, std::string_view words) {
  return size_t(std::ranges::count_if(tokens, [&](const Token& token) { return is_among(token.text, words); }));
}

}  // namespace

bool is_among(std::string_view word, std::string_view words) {
  for (size_t at = words.find(word); at != std::string_view::npos && !word.empty(); at = words.find(word, at + 1))
    if ((at == 0 || words[at - 1] == ' ') && (at + word.size() == words.size() || words[at + word.size()] == ' '))
      return true;
  return false;
}

Language language_of(std::string_view file_name, std::string_view text) {
  const std::string extension = extension_of(file_name);
  if (extension == "cs") return Language::csharp;
  if (extension == "java") return Language::java;
  const std::vector<Token> tokens = tokens_of(text, Language::cpp);
  size_t managed = 0, by_length = 0, by_Length = 0;  // NOLINT(readability-identifier-naming)
  for (size_t i = 0; i + 3 < tokens.size(); ++i) {
    const auto is = [&](size_t ahead, std::string_view words) { return is_among(tokens[i + ahead].text, words); };
    if (is(0, "#") && is(1, "include")) return Language::cpp;
    managed += size_t((is(0, "public private internal") && tokens[i + 1].kind == Token::Kind::word &&
                       (i == 0 || tokens[i - 1].text != ":")) ||
                      (is(0, "byte char") && is(1, "[") && is(2, "]")) || (is(0, "foreach") && is(1, "(")) ||
                      (is(0, ".") && is(1, "Length charAt toCharArray getBytes")) || is(0, ">>>"));
    by_length += size_t(is(0, ".") && is(1, "length"));
    by_Length += size_t(is(0, ".") && is(1, "Length"));
  }
  if (managed == 0) return Language::cpp;
  const size_t for_java =
                   by_length +
                   count_among(tokens,
                               "package import final boolean charAt getBytes toCharArray toLowerCase Integer throws"),
               for_csharp =
                   by_Length +
                   count_among(
                       tokens,
                       "using namespace foreach uint ulong ushort sbyte string unchecked readonly const Encoding");
  return for_csharp > for_java ? Language::csharp : Language::java;
}

std::optional<std::string> other_language_of(std::string_view file_name, std::string_view text) {
  static constexpr std::array<Signs, 11> others = {{{"Rust", "rs", "fn wrapping_mul wrapping_add mut"},
                                                    {"Go", "go", "func"},
                                                    {"Kotlin", "kt kts", "fun"},
                                                    {"Lua", "lua", "local bit32"},
                                                    {"Pascal", "pas pp dpr", "Cardinal xor shl"},
                                                    {"Ruby", "rb", "each_byte"},
                                                    {"Python", "py", "def lambda"},
                                                    {"PHP", "php", "php $"},
                                                    {"JavaScript", "js mjs ts", "function let charCodeAt imul"},
                                                    {"Swift", "swift", ""},
                                                    {"Visual Basic", "vb bas", "Dim"}}};
  const std::vector<Token> tokens = tokens_of(text, Language::cpp);
  for (const Signs& one : others)
    if (is_among(extension_of(file_name), one.extensions)) return one.language;
  for (const Signs& one : others)
    if (!is_among(extension_of(file_name), "c h cc cpp cxx hpp cs java") && count_among(tokens, one.words) != 0)
      return one.language;
  return std::nullopt;
}

}  // namespace quern::lang
