#pragma once

#include "lang/syntax.h"

namespace quern::lang {

// Of C, C++, C# or Java. Its hash is the function that is `wanted`, or the one called `hash`, or else the last that
// takes the text and that no other such calls. An Error has a line for each mistake, with the name, the line and the
// column.
Source parse(std::string name, std::string_view text, std::string_view wanted = "");

}  // namespace quern::lang
