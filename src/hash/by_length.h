// What hashes from source and traced ones share: a function of a text that gives a number of up to 64 bits.
#pragma once

#include "hash/hash.h"

namespace quern::hash {

// It still lacks its recording and its reference.
Hash small_hash(std::string name, size_t digest_bytes);

// The number as a digest, in a kernel and on the host.
Digest digest_of(Value value, size_t bytes);
Bytes bytes_of_digest(u64 value, size_t digest_bytes);

// A function is recorded for each length that the text may have. What those share is computed once.
Value by_length(const std::string& name, const SymbolicBytes& text, size_t unit_bytes,
                const std::function<Value(size_t bytes)>& record_one);

}  // namespace quern::hash
