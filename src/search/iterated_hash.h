#pragma once

#include "hash/expression.h"
#include "run/recurrence.h"

namespace quern {

// A digest hashed again and again. A position's first state is its number in the first two words, and then zeros.
Recurrence iterated_hash(const Hash& hash);

// Whether an expression is a lone hash that can be iterated so.
inline bool has_chain(const Expression& hash) {
  return hash.name() == hash.outer().name && hash.outer().block_bytes != 0;
}

}  // namespace quern
