#pragma once

#include "hash/expression.h"

namespace quern::hash {

// Far above real use. Every hash in an expression is spelled out in its kernel.
constexpr size_t deepest_expression = 12, max_terms = 64, longest_literal = 1024;

// The root is a hash or an HMAC.
Expression::Term parse_expression(std::string_view text);

}  // namespace quern::hash
