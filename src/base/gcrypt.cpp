#include "base/gcrypt.h"

#include <gcrypt.h>

#include <map>
#include <memory>
#include <utility>

#include "base/error.h"

namespace quern {

int gcrypt_algorithm(const char* name) {
  [[maybe_unused]] static const char* const initialised = gcry_check_version(nullptr);
  const int algorithm = gcry_md_map_name(name);
  if (gcry_md_test_algo(algorithm) != 0) throw Error("libgcrypt does not offer {} here; is it in FIPS mode?", name);
  return algorithm;
}

namespace {

using Handle = std::unique_ptr<gcry_md_handle, decltype([](gcry_md_hd_t open) { gcry_md_close(open); })>;

Handle open_digest(int algorithm) {
  gcry_md_hd_t opened = nullptr;
  if (gcry_md_open(&opened, algorithm, 0) != 0) throw Error("libgcrypt cannot start {}", gcry_md_algo_name(algorithm));
  return Handle(opened);
}

}  // namespace

// Each thread keeps its handles: closing one takes a lock that all threads share.
Bytes gcrypt_digest(int algorithm, std::string_view message) {
  thread_local std::map<int, Handle> handles;
  Handle& handle = handles[algorithm];
  if (!handle) handle = open_digest(algorithm);
  gcry_md_reset(handle.get());
  gcry_md_write(handle.get(), message.data(), message.size());
  return {reinterpret_cast<const char*>(gcry_md_read(handle.get(), algorithm)), gcry_md_get_algo_dlen(algorithm)};
}

Bytes checksum(std::string_view contents) {
  static const int sha256 = gcrypt_algorithm("SHA256");
  return gcrypt_digest(sha256, contents);
}

Checksum::Checksum() : handle_(open_digest(gcrypt_algorithm("SHA256"))) {}

void Checksum::write(std::string_view last) {
  for (const std::string_view piece : {{pending_.data(), std::exchange(used_, 0)}, last})
    gcry_md_write(static_cast<gcry_md_hd_t>(handle_.get()), piece.data(), piece.size());
}

Bytes Checksum::finish() {
  write("");
  return {reinterpret_cast<const char*>(gcry_md_read(static_cast<gcry_md_hd_t>(handle_.get()), 0)), checksum_bytes};
}

}  // namespace quern
