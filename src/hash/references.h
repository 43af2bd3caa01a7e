// Other people's code for the hashes that libgcrypt's plain digests do not cover.
#pragma once

#include "hash/hash.h"

namespace quern::hash {

Bytes keccak_by_nettle(std::string_view message, size_t digest_bytes);
Bytes crc32_by_zlib(std::string_view message, u32 seed);

// By libgcrypt, which must know the hash.
bool has_hmac(const Hash& hash);
Bytes reference_hmac(const Hash& hash, std::string_view key, std::string_view message);
Bytes reference_pbkdf2(const Hash& hash, std::string_view password, std::string_view salt, u32 iterations,
                       size_t key_bytes);

}  // namespace quern::hash
