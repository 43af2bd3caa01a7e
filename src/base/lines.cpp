#include "base/lines.h"

#include "base/error.h"
#include "base/text.h"
#include "base/text_stream.h"

namespace quern {

std::string read_text(const Path& path) {
  constexpr size_t limit = size_t(1) << 30;
  TextStream stream(path);
  Bytes text;
  for (Bytes lines; !(lines = stream.next_lines(limit)).empty();)
    if ((text += lines).size() >= limit) throw Error("{} is larger than the limit of 1 GiB; split it", name_of(path));
  if (text.find('\0') != Bytes::npos) refuse_zero_bytes(name_of(path));
  return text;
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  for_each_line(text, [&](std::string_view line, size_t) { lines.emplace_back(line); });
  return lines;
}

void for_each_line_of(const Path& path, const std::function<void(std::string_view, size_t)>& visit) {
  TextStream stream(path);
  size_t number = 0;
  for (Bytes lines; !(lines = stream.next_lines(1 << 20)).empty();)
    for_each_line(lines, [&](std::string_view line, size_t) { visit(line, ++number); });
}

void take_good_lines(const Path& path, const Warn& warn, const std::function<void(std::string_view)>& take) {
  constexpr size_t max_warnings = 20;
  size_t bad = 0;
  for_each_line_of(path, [&](std::string_view line, size_t number) {
    if (trim_spaces(line).empty() || line.starts_with('#')) return;
    try {
      take(line);
    } catch (const BadLine& error) {
      if (++bad <= max_warnings)
        warn(fmt::format("{}, line {}: {}; the line is skipped", name_of(path), number, error.what()));
    }
  });
  if (bad > max_warnings) warn(fmt::format("{}: {} more bad lines are skipped", name_of(path), bad - max_warnings));
}

}  // namespace quern
