#include "targets/digest_text.h"

#include <algorithm>

#include "base/text.h"
#include "targets/numerals.h"

namespace quern::targets {
namespace {

// "MD5 (name) = digest", "md5:digest", or PowerShell's "MD5   digest   name".
std::string_view without_tag(std::string_view line, const hash::Hash& hash) {
  if (line.empty() || std::isdigit(u8(line[0])) != 0) return line;
  const size_t end = line.substr(0, 16).find_first_of("( \t:=,;");
  if (end == std::string_view::npos || is_numeral(line.substr(0, end))) return line;
  const size_t equals = line.rfind("= ");
  if ((line[end] == '(' || line.substr(end).starts_with(" (")) && equals != std::string_view::npos)
    return line.substr(equals + 2);
  const bool is_tag = line[end] != ',' && hash::hash_named(line.substr(0, end)) == &hash;
  return is_tag ? line.substr(std::min(line.find_first_not_of(" \t:=", end), line.size())) : line;
}

// Takes "04:d8:b0" or "1,234,567" from the start of a text: a group of `first` digits, and then groups of `width`.
std::string take_groups(std::string_view& text, size_t first, size_t width, std::string_view digits) {
  std::string all(text.substr(0, first));
  const char mark = text[first];
  for (text.remove_prefix(first); text.size() > width && text[0] == mark && is_all(text.substr(1, width), digits);
       text.remove_prefix(width + 1))
    all += text.substr(1, width);
  return all;
}

}  // namespace

DigestText find_digest(std::string_view line, const hash::Hash& hash, char separator, bool has_salt, bool decimal) {
  const auto is_in = [](char c, std::string_view set) { return set.find(c) != std::string_view::npos; };
  if (!has_salt) line = without_tag(trim_spaces(line), hash);
  // As md5sum, PostgreSQL, MySQL, John the Ripper and spreadsheets mark them.
  for (const std::string_view mark : {"\\x", "\\", "*", "$NT$", "'"})
    if (line.starts_with(mark)) line.remove_prefix(mark.size());
  if (const size_t rounded = rounded_length(line)) return {std::string(line.substr(0, rounded)), {}};

  const size_t first = decimal ? line.find_first_not_of("-0123456789") : 2;
  if (first <= 4 && first < line.size() && is_in(line[first], decimal ? ",.' " : ":- ") &&
      !((has_salt || decimal) && line[first] == separator)) {
    std::string_view rest = line;
    std::string digits = take_groups(rest, first, decimal ? 3 : 2, decimal ? decimal_digits : hex_digits);
    if (digits.size() >= first + 6 && (rest.empty() || is_in(rest[0], has_salt ? "" : " \t,;") || rest[0] == separator))
      return {digits, rest.starts_with(separator) ? std::optional(rest.substr(1)) : std::nullopt};
  }

  const auto ends_field = [&](char c) { return c == ' ' || c == '\t' || c == ',' || c == ';'; };
  if (!has_salt) {
    const auto is_end = [&](char c) { return ends_field(c) && (c != separator || !hash.is_seeded); };
    line = {line.begin(), std::ranges::find_if(line, is_end)};
  }
  const size_t end = line.find(separator);
  std::string_view digits = trim_spaces(line.substr(0, end));
  if (digits.ends_with('\'')) digits.remove_suffix(1);
  return {std::string(digits), end == std::string_view::npos ? std::nullopt : std::optional(line.substr(end + 1))};
}

}  // namespace quern::targets
