#include "cli/shell_words.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/types.h"

namespace quern::cli {

std::vector<std::string> split_like_a_shell(std::string_view line) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (quote == 0 && !in_word && c == '#') break;
    if (quote == 0 && (c == ' ' || c == '\t')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == '\\' && quote != '\'') {
      if (++i == line.size()) throw Error("the line ends in a backslash");
      if (quote == '"' && std::string_view("\"\\$`").find(line[i]) == std::string_view::npos) words.back() += c;
      words.back() += line[i];
    } else if (quote == 0 ? c == '\'' || c == '"' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else if (quote == 0 && std::string_view("|&;<>").find(c) != std::string_view::npos) {
      throw Error("no shell runs this line, so {} does nothing; put it in quotes if it is text", c);
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) throw Error("a {} quote is not closed", quote);
  return words;
}

std::string quote_for_a_shell(const std::vector<std::string>& words) {
  const auto is_plain = [](char c) {
    return std::isalnum(u8(c)) != 0 || std::string_view("-_./:,=%+@").find(c) != std::string_view::npos;
  };
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    if (!word.empty() && std::ranges::all_of(word, is_plain)) {
      line += word;
      continue;
    }
    line += '\'';
    for (const char c : word) line += c == '\'' ? std::string("'\\''") : std::string(1, c);
    line += '\'';
  }
  return line;
}

}  // namespace quern::cli
