// Text files as people save them (see TextStream), with any line ending.
#pragma once

#include <algorithm>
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

// Visits each line, without its ending. Lines count from 1. A CR inside a line is part of it, unless there is no LF.
template <class Visit>
void for_each_line(std::string_view text, Visit visit) {
  const char ending = text.find('\n') != std::string_view::npos ? '\n' : '\r';
  for (size_t at = 0, number = 1; at < text.size(); ++number) {
    const size_t end = std::min(text.find(ending, at), text.size());
    std::string_view line(text.data() + at, end - at);
    while (!line.empty() && line.back() == '\r') line.remove_suffix(1);
    visit(line, number);
    at = end + 1;
  }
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
