// Text files as people save them (see TextStream), with any line ending.
#pragma once

#include <algorithm>
#include <bit>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"
#include "base/unpacker.h"

namespace quern {

// As opposed to standard input, a pipe or a folder.
bool is_file_on_disk(const Path& path);

// The whole of a file of at most 1 GiB, which must have no zero byte.
std::string read_text(const Path& path, Edition edition = Edition::current);

// A bit for each place where a byte is, in a text of up to 64. For short lines this beats a search for each end.
u64 places_of(char byte, std::string_view text);

// Visits each line, without its ending. Lines count from 1. A CR inside a line is part of it, unless there is no LF.
template <class Visit>
void for_each_line(std::string_view text, Visit visit) {
  const char ending = text.find('\n') != std::string_view::npos ? '\n' : '\r';
  size_t start = 0, number = 0;
  const auto end_line = [&](size_t end) {
    std::string_view line(text.data() + start, end - start);
    while (!line.empty() && line.back() == '\r') line.remove_suffix(1);
    visit(line, ++number);
    start = end + 1;
  };
  for (size_t at = 0; at < text.size(); at += 64)
    for (u64 ends = places_of(ending, text.substr(at, 64)); ends != 0; ends &= ends - 1)
      end_line(at + size_t(std::countr_zero(ends)));
  if (start < text.size()) end_line(text.size());
}

std::vector<std::string> lines_of(std::string_view text);

// Visits the lines of a file of any size. A line of 16 MiB is an error.
void for_each_line_of(const Path& path, const std::function<void(std::string_view line, size_t number)>& visit);

// Takes the lines of a file that may have bad ones among the good, and returns the number of the bad. A line is bad if
// `take` throws BadLine, or if it has over 1 MiB. Each gets a warning that names it, until there have been too many;
// then the rest are counted. Empty lines and # comments are passed over.
using Warn = std::function<void(const std::string&)>;
size_t take_good_lines(const Path& path, const Warn& warn, const std::function<void(std::string_view line)>& take,
                       Edition edition = Edition::current);

// Replaces a file as replace_file does, with each line changed, or dropped where `change` returns nothing. It keeps
// its compression, encoding, byte order mark and line endings, and a link to it stays a link.
void rewrite_lines(const Path& path, const std::function<std::optional<std::string>(std::string_view line)>& change);

// Each of these gives a whole message, or nothing if there is no obstacle.
std::optional<std::string> why_not_rewritable(const Path& path);
// For lines of UTF-8. A file that is absent or is not a regular one has no obstacle, and is not opened.
std::optional<std::string> why_not_appendable(const Path& path);

}  // namespace quern
