#include "base/text.h"

#include <fmt/core.h>
#include <nettle/base64.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

namespace quern {

void assign_hex(std::string& hex, std::string_view bytes) {
  static constexpr auto pairs = [] {
    std::array<std::array<char, 2>, 256> all{};
    for (size_t byte = 0; byte < all.size(); ++byte)
      all[byte] = {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
    return all;
  }();
  hex.resize(2 * bytes.size());
  for (char* next = hex.data(); const char byte : bytes) next = std::copy_n(pairs[u8(byte)].data(), 2, next);
}

std::string to_hex(std::string_view bytes) {
  std::string hex;
  assign_hex(hex, bytes);
  return hex;
}

// Sixteen at a time and without a branch, which random digits would mispredict.
bool from_hex(std::string_view digits, char* bytes) {
  using Digits [[gnu::vector_size(16)]] = u8;
  using Pairs [[gnu::vector_size(16)]] = std::uint16_t;
  using Values [[gnu::vector_size(8)]] = u8;
  Digits strays{};
  const auto convert = [&](const char* from, size_t count) {
    Digits text = Digits{} + '0';
    std::memcpy(&text, from, count);
    const auto is_letter = Digits((text | 32) - 'a' < 6);
    strays |= ~(is_letter | Digits(text - '0' < 10));
    const auto pairs = Pairs((text & 15) + (is_letter & 9));
    const Values values = __builtin_convertvector(pairs << 4 | pairs >> 8, Values);
    std::memcpy(std::exchange(bytes, bytes + count / 2), &values, count / 2);
  };
  for (; digits.size() >= sizeof(Digits); digits.remove_prefix(sizeof(Digits))) convert(digits.data(), sizeof(Digits));
  if (!digits.empty()) convert(digits.data(), digits.size());
  const auto [low, high] = std::bit_cast<std::array<u64, 2>>(strays);
  return (low | high) == 0 && digits.size() % 2 == 0;
}

std::optional<Bytes> from_hex(std::string_view digits) {
  Bytes bytes(digits.size() / 2, '\0');
  return from_hex(digits, bytes.data()) ? std::optional(std::move(bytes)) : std::nullopt;
}

std::string to_base64(std::string_view bytes) {
  std::string digits(BASE64_ENCODE_RAW_LENGTH(bytes.size()), '\0');
  base64_encode_raw(digits.data(), bytes.size(), reinterpret_cast<const u8*>(bytes.data()));
  return digits;
}

std::optional<Bytes> from_base64(std::string_view digits) {
  constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  digits = digits.substr(0, digits.find_last_not_of('=') + 1);
  if (digits.size() % 4 == 1 || digits.find_first_not_of(alphabet) != std::string_view::npos) return std::nullopt;
  Bytes bytes;
  for (size_t i = 0, bits = 0; i < digits.size(); ++i) {
    bits = bits << 6 | alphabet.find(digits[i]);
    if (i % 4 != 0) bytes += char(bits >> (6 - i % 4 * 2));
  }
  return bytes;
}

Bytes byte_range(int first, int last) {
  Bytes bytes;
  for (int byte = first; byte <= last; ++byte) bytes += char(byte);
  return bytes;
}

std::string_view trim_spaces(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n\v\f";
  const size_t first = text.find_first_not_of(spaces);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(spaces) - first + 1);
}

std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower)
    if (c >= 'A' && c <= 'Z') c = char(c - 'A' + 'a');
  return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> fields;
  for (size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    fields.push_back(text.substr(0, end));
  }
  return fields;
}

// RFC 3629 section 4.
size_t utf8_length(std::string_view text) {
  if (text.empty()) return 0;
  const u8 lead = u8(text[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  const size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (text.size() < length) return 0;
  const u8 lowest = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  const u8 highest = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  if (u8(text[1]) < lowest || u8(text[1]) > highest) return 0;
  for (size_t i = 2; i < length; ++i)
    if ((u8(text[i]) & 0xc0) != 0x80) return 0;
  return length;
}

Bytes to_utf16le(std::string_view text) {
  Bytes wide;
  if (is_ascii(text)) {
    wide.resize(2 * text.size());
    for (char* next = wide.data(); const char byte : text) *std::exchange(next, next + 2) = byte;
    return wide;
  }
  const auto put = [&](u32 unit) { wide.append({char(unit), char(unit >> 8)}); };
  while (!text.empty()) {
    const size_t length = std::max<size_t>(1, utf8_length(text));
    u32 point = length == 1 ? u8(text[0]) : u8(text[0]) & (0x7fu >> length);
    for (size_t i = 1; i < length; ++i) point = point << 6 | (u8(text[i]) & 0x3f);
    if (point >= 0x10000) put(0xd800 + ((point - 0x10000) >> 10));
    put(point >= 0x10000 ? 0xdc00 + point % 1024 : point);
    text.remove_prefix(length);
  }
  return wide;
}

bool is_ascii(std::string_view text) {
  u64 all = 0;
  for (u64 eight = 0; text.size() >= 8; text.remove_prefix(8), all |= eight) std::memcpy(&eight, text.data(), 8);
  for (const char byte : text) all |= u8(byte);
  return (all & 0x8080808080808080) == 0;
}

namespace {

bool has_hex_wrapper(std::string_view text) { return text.starts_with("$HEX[") && text.ends_with(']'); }

// The length of the character that starts `bytes`, or 0 if that is not UTF-8, or is a C0 or C1 control or DEL.
size_t plain_length(std::string_view bytes) {
  const size_t length = utf8_length(bytes);
  const bool is_c1 = length == 2 && u8(bytes[0]) == 0xc2 && u8(bytes[1]) < 0xa0;
  return u8(bytes[0]) < 0x20 || bytes[0] == 0x7f || is_c1 ? 0 : length;
}

bool is_plain_line(std::string_view bytes) {
  for (size_t length = 0; !bytes.empty(); bytes.remove_prefix(length))
    if ((length = u8(bytes[0] - ' ') < 95 ? 1 : plain_length(bytes)) == 0) return false;
  return true;
}

}  // namespace

std::string printable(std::string_view bytes) {
  if (is_plain_line(bytes) && !has_hex_wrapper(bytes)) return std::string(bytes);
  return "$HEX[" + to_hex(bytes) + "]";
}

std::string for_a_terminal(std::string_view lines) {
  std::string shown;
  while (!lines.empty()) {
    const size_t length = lines[0] == '\n' || lines[0] == '\t' ? 1 : plain_length(lines);
    shown += length != 0 ? std::string(lines.substr(0, length)) : fmt::format("\\x{:02x}", u8(lines[0]));
    lines.remove_prefix(std::max<size_t>(length, 1));
  }
  return shown;
}

std::string as_list_line(std::string_view bytes) {
  const bool fits = std::ranges::none_of(bytes, [](char c) { return c == '\n' || c == '\r' || c == '\0'; });
  return fits && !has_hex_wrapper(bytes) ? std::string(bytes) : printable(bytes);
}

std::string as_potfile_text(std::string_view bytes) {
  return bytes.find(':') == std::string_view::npos ? printable(bytes) : "$HEX[" + to_hex(bytes) + "]";
}

Bytes from_printable(std::string_view text) {
  if (has_hex_wrapper(text))
    if (auto bytes = from_hex(text.substr(5, text.size() - 6))) return *bytes;
  return Bytes(text);
}

std::string with_si_prefix(double value) {
  if (value < 999.5) return fmt::format("{:.0f} ", value);
  double scaled = value;
  for (const char prefix : std::string_view("kMGTPE")) {
    scaled /= 1000;
    if (scaled < 999.5) return fmt::format("{:.{}f} {}", scaled, scaled < 9.995 ? 2 : scaled < 99.95 ? 1 : 0, prefix);
  }
  return fmt::format("{:.2e} ", value);
}

std::string describe_seconds(double seconds) {
  constexpr long minute = 60, hour = 3600, day = 86400, year = 31557600;
  if (!std::isfinite(seconds)) return "forever";
  if (seconds < minute) return fmt::format("{:.1f} s", seconds);
  if (seconds >= 2 * year) return fmt::format("{:.3g} years", seconds / year);
  const long whole = std::lround(seconds);
  if (whole < hour) return fmt::format("{} min {} s", whole / minute, whole % minute);
  if (whole < day) return fmt::format("{} h {} min", whole / hour, whole % hour / minute);
  return fmt::format("{} d {} h", whole / day, whole % day / hour);
}

}  // namespace quern
