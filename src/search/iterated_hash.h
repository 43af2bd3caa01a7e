#pragma once

#include "hash/hash.h"
#include "search/recurrence.h"

namespace quern::search {

// A digest hashed again and again. A position's first state is its number in the first two words, and then zeros.
Recurrence iterated_hash(const hash::Hash& hash);

}  // namespace quern::search
