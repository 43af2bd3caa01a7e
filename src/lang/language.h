// Which language a file is in.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/types.h"

namespace quern::lang {

// C is read as C++.
enum class Language : u8 { cpp, csharp, java };

// By its name, or else by its words.
Language language_of(std::string_view file_name, std::string_view text);
// The name of one that quern does not read, if the file seems to be in that.
std::optional<std::string> other_language_of(std::string_view file_name, std::string_view text);

// `words` has spaces between them.
bool is_among(std::string_view word, std::string_view words);

}  // namespace quern::lang
