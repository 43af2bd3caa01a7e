#pragma once

#include "lang/syntax.h"

namespace quern::lang {

// Its hash is the function called `hash`, or else the last one that takes the text. Errors give the name, the line
// and the column.
Source parse(std::string name, std::string_view text);

}  // namespace quern::lang
