#pragma once

#include "api/boundary.h"
#include "hash/expression.h"

namespace quern::detail {

struct ParsedHash : hash::Expression {
  using hash::Expression::Expression;
  explicit ParsedHash(hash::Expression expression) : hash::Expression(std::move(expression)) {}
};

// For work that has no targets to take salts from.
const hash::Expression& without_salt(const v1::Hash& hash);

}  // namespace quern::detail
