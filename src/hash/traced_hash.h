// A hash that is a function of the caller's, such as one in Python.
#pragma once

#include "hash/hash.h"
#include "quern/hash.h"

namespace quern::hash {

// See v1::Hash::from_function.
Hash hash_from_traces(v1::HashFunction function);

}  // namespace quern::hash
