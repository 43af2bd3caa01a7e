// What a digest looks like before it is known whose it is.
#pragma once

#include <algorithm>
#include <string_view>

namespace quern::targets {

constexpr std::string_view decimal_digits = "0123456789", hex_digits = "0123456789abcdefABCDEF";

inline bool is_all(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

inline bool has_hex_prefix(std::string_view text) { return text.starts_with("0x") || text.starts_with("0X"); }

// The length of the 1.23E+15 that starts a text, or 0. That is what a spreadsheet leaves of a long number.
inline size_t rounded_length(std::string_view text) {
  const size_t digit = text.starts_with('-') ? 1 : 0;
  if (text.size() < digit + 4 || (text[digit + 1] != '.' && text[digit + 1] != ',' && text[digit + 1] != 'E')) return 0;
  const size_t letter = text.find_first_not_of("0123456789.,", digit);
  if (letter == digit || letter + 2 >= text.size() || letter == std::string_view::npos) return 0;
  if (text.substr(letter, 2) != "E+" && text.substr(letter, 2) != "e+") return 0;
  return std::min(text.find_first_not_of(decimal_digits, letter + 2), text.size());
}

inline bool is_numeral(std::string_view text) {
  if (has_hex_prefix(text)) return is_all(text.substr(2), "0123456789abcdefABCDEF_");
  return rounded_length(text) != 0 ||
         (text.starts_with('-') ? is_all(text.substr(1), decimal_digits) : is_all(text, hex_digits));
}

// Shorter numerals are often words or parts of names.
inline bool is_long_numeral(std::string_view text) {
  return is_numeral(text) && (has_hex_prefix(text) || text.size() >= 8);
}

}  // namespace quern::targets
