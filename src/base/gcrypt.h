// libgcrypt's digests: the independent implementation that confirms hits, and the checksum of stored files.
#pragma once

#include <string_view>

#include "base/types.h"

namespace quern {

// The number of the algorithm that libgcrypt calls `name`.
int gcrypt_algorithm(const char* name);
Bytes gcrypt_digest(int algorithm, std::string_view message);

Bytes checksum(std::string_view contents);  // SHA-256
constexpr size_t checksum_bytes = 32;

}  // namespace quern
