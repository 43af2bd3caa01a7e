#include "base/lines.h"

#include <array>
#include <cstring>

#include "base/error.h"
#include "base/text.h"
#include "base/text_stream.h"

namespace quern {
namespace {

constexpr size_t longest_good_line = 1 << 20, longest_whole_line = 16 << 20;

void require_whole(std::string_view line, const Path& path, size_t number) {
  if (line.size() >= longest_whole_line)
    throw Error("{}, line {}: it is longer than the limit of 16 MiB", name_of(path), number);
}

}  // namespace

bool is_file_on_disk(const Path& path) {
  std::error_code ignored;
  return path != "-" && std::filesystem::is_regular_file(path, ignored);
}

std::string read_text(const Path& path, Edition edition) {
  constexpr size_t limit = size_t(1) << 30;
  TextStream stream(path, edition);
  Bytes text;
  for (Bytes lines; !(lines = stream.next_lines(limit)).empty();)
    if ((text += lines).size() >= limit) throw Error("{} is larger than the limit of 1 GiB; split it", name_of(path));
  if (text.find('\0') != Bytes::npos) refuse_zero_bytes(name_of(path));
  if (edition == Edition::first) std::ranges::replace(text, '\r', '\n');
  return text;
}

u64 places_of(char byte, std::string_view text) {
  static_assert(std::endian::native == std::endian::little);
  using Sixteen [[gnu::vector_size(16)]] = char;
  u64 places = 0;
  if (text.size() < 64) {
    for (size_t i = 0; i < text.size(); ++i) places |= u64(text[i] == byte) << i;
    return places;
  }
#pragma GCC unroll 4
  for (size_t at = 0; at < 64; at += 16) {
    Sixteen bytes;
    std::memcpy(&bytes, &text[at], sizeof bytes);
    // Each match keeps its own bit, and the product adds those up in its top byte.
    const auto halves = std::bit_cast<std::array<u64, 2>>(bytes == byte);
    const auto bits_of = [](u64 half) { return (half & 0x8040201008040201) * 0x0101010101010101 >> 56; };
    places |= (bits_of(halves[0]) | bits_of(halves[1]) << 8) << at;
  }
  return places;
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  for_each_line(text, [&](std::string_view line, size_t) { lines.emplace_back(line); });
  return lines;
}

void for_each_line_of(const Path& path, const std::function<void(std::string_view, size_t)>& visit) {
  TextStream stream(path);
  size_t number = 0;
  for (Bytes lines; !(lines = stream.next_lines(longest_whole_line)).empty();)
    for_each_line(lines, [&](std::string_view line, size_t) {
      require_whole(line, path, ++number);
      visit(line, number);
    });
}

size_t take_good_lines(const Path& path, const Warn& warn, const std::function<void(std::string_view)>& take,
                       Edition edition) {
  constexpr size_t max_warnings = 20;
  TextStream stream(path, edition);
  size_t number = 0, bad = 0;
  for (Bytes lines; !(lines = stream.next_lines(longest_good_line + 2)).empty();) {
    if (edition == Edition::first) std::ranges::replace(lines, '\r', '\n');
    for_each_line(lines, [&](std::string_view line, size_t) {
      ++number;
      try {
        if (line.size() > longest_good_line) throw BadLine("it is longer than the limit of 1 MiB");
        if (!trim_spaces(line).empty() && !line.starts_with('#')) take(line);
      } catch (const BadLine& error) {
        if (++bad <= max_warnings)
          warn(fmt::format("{}, line {}: {}; the line is skipped", name_of(path), number, error.what()));
      }
    });
  }
  if (bad > max_warnings) warn(fmt::format("{}: {} more bad lines are skipped", name_of(path), bad - max_warnings));
  return bad;
}

void rewrite_lines(const Path& path, const std::function<std::optional<std::string>(std::string_view)>& change) {
  if (const auto obstacle = why_not_rewritable(path)) throw Error("{}", *obstacle);
  TextStream stream(path);
  Bytes text;
  size_t number = 0;
  for (Bytes lines; !(lines = stream.next_lines(longest_whole_line)).empty();)
    for_each_line(lines, [&](std::string_view line, size_t) {
      require_whole(line, path, ++number);
      const auto end = size_t(line.data() - lines.data()) + line.size();
      if (const std::optional<std::string> changed = change(line))
        text.append(*changed).append(lines, end, std::min(lines.find('\n', end), lines.size()) + 1 - end);
    });
  replace_file(std::filesystem::canonical(path), stream.saved_alike(std::move(text)));
}

std::optional<std::string> why_not_rewritable(const Path& path) {
  if (!is_file_on_disk(path)) return fmt::format("{} is not a file that can be rewritten", name_of(path));
  TextStream stream(path);
  stream.next_lines(1);
  if (!stream.is_archive()) return std::nullopt;
  return fmt::format("{} is an archive, which quern cannot rewrite; unpack it first", name_of(path));
}

std::optional<std::string> why_not_appendable(const Path& path) {
  if (!is_file_on_disk(path)) return std::nullopt;
  try {
    TextStream stream(path);
    stream.next_lines(1);
    if (stream.is_plain_utf8()) return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  }
  return fmt::format("{} is UTF-16, UTF-32 or compressed, and adding to it would spoil it; save it as plain UTF-8",
                     name_of(path));
}

}  // namespace quern
