#include "support/gcrypt.h"

#include <gcrypt.h>

#include "support/error.h"

namespace quern {

int gcrypt_algorithm(const char* name) {
  [[maybe_unused]] static const char* const initialised = gcry_check_version(nullptr);
  const int algorithm = gcry_md_map_name(name);
  if (gcry_md_test_algo(algorithm) != 0) throw Error("libgcrypt does not offer {} here; is it in FIPS mode?", name);
  return algorithm;
}

Bytes gcrypt_digest(int algorithm, std::string_view message) {
  Bytes digest(gcry_md_get_algo_dlen(algorithm), '\0');
  gcry_md_hash_buffer(algorithm, digest.data(), message.data(), message.size());
  return digest;
}

Bytes checksum(std::string_view contents) {
  static const int sha256 = gcrypt_algorithm("SHA256");
  return gcrypt_digest(sha256, contents);
}

}  // namespace quern
