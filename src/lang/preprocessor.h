// C's macros and conditions, as on a little-endian machine of 64 bits. No file is included, and attributes are dropped.
#pragma once

#include <deque>

#include "lang/lexer.h"

namespace quern::lang {

// `pasted` keeps the texts of the tokens that ## makes.
std::vector<Token> preprocess(const std::vector<Token>& tokens, const Source& source, std::deque<std::string>& pasted);

}  // namespace quern::lang
