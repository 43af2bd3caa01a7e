#include "hash/references.h"

#include <gcrypt.h>
#include <nettle/sha3.h>
#include <zlib.h>

#include "base/error.h"
#include "base/gcrypt.h"

namespace quern::hash {
namespace {

int algorithm_of(const Hash& hash) { return gcrypt_algorithm(hash.name.c_str()); }

void check(gcry_error_t status) {
  if (status != 0) throw Error("libgcrypt failed: {}", gcry_strerror(status));
}

// libgcrypt refuses to derive such a key, but its HMAC will do.
Bytes pbkdf2_without_salt(const Hash& hash, std::string_view password, u32 iterations, size_t key_bytes) {
  Bytes key;
  for (u32 number = 1; key.size() < key_bytes; ++number) {
    Bytes last = to_little_endian({__builtin_bswap32(number)}), block(hash.digest_bytes, '\0');
    for (u32 i = 0; i < iterations; ++i) {
      last = reference_hmac(hash, password, last);
      for (size_t k = 0; k < block.size(); ++k) block[k] ^= last[k];
    }
    key += block;
  }
  return key.substr(0, key_bytes);
}

}  // namespace

Bytes keccak_by_nettle(std::string_view message, size_t digest_bytes) {
  const size_t rate = 200 - 2 * digest_bytes;
  Bytes padded = Bytes(message) + '\x01';
  padded.resize(round_up<size_t>(padded.size(), rate));
  padded.back() ^= '\x80';
  sha3_state state{};
  for (size_t i = 0; i < padded.size(); ++i) {
    state.a[i % rate / 8] ^= u64(u8(padded[i])) << i % 8 * 8;
    if ((i + 1) % rate == 0) sha3_permute(&state);
  }
  Bytes digest;
  for (size_t i = 0; i < digest_bytes; ++i) digest += char(state.a[i / 8] >> i % 8 * 8);
  return digest;
}

Bytes crc32_by_zlib(std::string_view message, u32 seed) {
  const auto* bytes = reinterpret_cast<const Bytef*>(message.data());
  return to_little_endian({__builtin_bswap32(message.empty() ? seed : u32(crc32_z(seed, bytes, message.size())))});
}

bool has_hmac(const Hash& hash) { return hash.block_bytes != 0 && gcry_md_map_name(hash.name.c_str()) != 0; }

Bytes reference_hmac(const Hash& hash, std::string_view key, std::string_view message) {
  const auto buffer = [](std::string_view bytes) {
    return gcry_buffer_t{.size = 0, .off = 0, .len = bytes.size(), .data = const_cast<char*>(bytes.data())};
  };
  const std::array buffers = {buffer(key), buffer(message)};
  Bytes digest(hash.digest_bytes, '\0');
  check(gcry_md_hash_buffers(algorithm_of(hash), GCRY_MD_FLAG_HMAC, digest.data(), buffers.data(), 2));
  return digest;
}

Bytes reference_pbkdf2(const Hash& hash, std::string_view password, std::string_view salt, u32 iterations,
                       size_t key_bytes) {
  if (salt.empty()) return pbkdf2_without_salt(hash, password, iterations, key_bytes);
  Bytes key(key_bytes, '\0');
  // A copy, since libgcrypt takes a null pointer for a missing value.
  check(gcry_kdf_derive(Bytes(password).data(), password.size(), GCRY_KDF_PBKDF2, algorithm_of(hash), salt.data(),
                        salt.size(), iterations, key.size(), key.data()));
  return key;
}

}  // namespace quern::hash
