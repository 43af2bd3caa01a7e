// Text files as people save them: with a byte order mark, as UTF-16, with any line ending.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "support/files.h"

namespace quern {

// A file without its byte order mark. UTF-16 and UTF-32 become UTF-8; other bytes stay as they are.
std::string read_text(const Path& path);

// Visits each line, without its ending. Lines count from 1.
void for_each_line(std::string_view text, const std::function<void(std::string_view line, size_t number)>& visit);

}  // namespace quern
