#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace quern::cli {

// Splits a line as a shell would, with quotes, backslashes and # comments, but expands nothing.
std::vector<std::string> split_like_a_shell(std::string_view line);
std::string quote_for_a_shell(const std::vector<std::string>& words);

}  // namespace quern::cli
