#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/types.h"

namespace quern {

std::string to_hex(std::string_view bytes);
void assign_hex(std::string& hex, std::string_view bytes);
std::optional<Bytes> from_hex(std::string_view digits);
// Into `bytes`, which has room for half as many. If it fails they are undefined.
bool from_hex(std::string_view digits, char* bytes);

std::string to_base64(std::string_view bytes);
// With or without its padding.
std::optional<Bytes> from_base64(std::string_view digits);

// Each byte from `first` to `last`.
Bytes byte_range(int first, int last);

std::string_view trim_spaces(std::string_view text);
std::string ascii_lower(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);

// The length of the character that starts `text`, or 0 if that is not valid UTF-8.
size_t utf8_length(std::string_view text);

// A byte that is not part of a UTF-8 character stands for the character with its number.
Bytes to_utf16le(std::string_view text);
bool is_ascii(std::string_view text);

// The bytes themselves if they make one plain line of UTF-8, else hashcat's $HEX[...].
std::string printable(std::string_view bytes);
// Likewise, but only bytes that a line of a word list cannot hold call for $HEX[...].
std::string as_list_line(std::string_view bytes);
// Likewise, but a colon calls for it too.
std::string as_potfile_text(std::string_view bytes);
Bytes from_printable(std::string_view text);
// With \xNN for each byte that could steer a terminal: the last guard, for text that nobody has made printable.
std::string for_a_terminal(std::string_view lines);

// For people: "61.4 G", "3 min 20 s".
std::string with_si_prefix(double value);
inline std::string describe_bytes(double bytes) { return with_si_prefix(bytes) + "B"; }
std::string describe_seconds(double seconds);

}  // namespace quern
