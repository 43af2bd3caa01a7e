#pragma once

#include "hash/hash.h"
#include "run/recurrence.h"

namespace quern {

// A digest hashed again and again. A position's first state is its number in the first two words, and then zeros.
Recurrence iterated_hash(const Hash& hash);

}  // namespace quern
