// Text files as people save them (see TextStream), with any line ending.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>

#include "base/files.h"

namespace quern {

// The whole of a file of at most 1 GiB, which must have no zero byte.
std::string read_text(const Path& path);

// Visits each line, without its ending. Lines count from 1.
template <class Visit>
void for_each_line(std::string_view text, Visit visit) {
  size_t carriage_return = text.find('\r'), line_feed = text.find('\n');
  for (size_t at = 0, number = 1; at < text.size(); ++number) {
    if (carriage_return < at) carriage_return = text.find('\r', at);
    if (line_feed < at) line_feed = text.find('\n', at);
    const size_t end = std::min({carriage_return, line_feed, text.size()});
    visit(text.substr(at, end - at), number);
    at = end + (end == carriage_return && line_feed == end + 1 ? 2 : 1);
  }
}

std::vector<std::string> lines_of(std::string_view text);

// Visits the lines of a file of any size. Lines are cut to 1 MiB.
void for_each_line_of(const Path& path, const std::function<void(std::string_view line, size_t number)>& visit);

// Takes the lines of a file that may have bad ones among the good. A BadLine from `take` becomes a warning that
// names the line, until there have been too many; then the rest are counted. Empty lines and # comments are skipped.
using Warn = std::function<void(const std::string&)>;
void take_good_lines(const Path& path, const Warn& warn, const std::function<void(std::string_view line)>& take);

}  // namespace quern
