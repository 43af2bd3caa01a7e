#include "gpu/kernel_cache.h"

#include "base/error.h"
#include "base/files.h"
#include "base/gcrypt.h"
#include "base/text.h"

namespace quern::gpu {

Bytes cached_binary(std::string_view compiler, std::string_view source, const std::function<Bytes()>& compile) {
  const Path folder = xdg_folder("XDG_CACHE_HOME", ".cache") / "kernels";
  const Path path = folder / to_hex(checksum(fmt::format("1\n{}\n{}", compiler, source)));
  try {
    const Bytes entry = read_file(path);
    if (entry.size() > checksum_bytes && entry.starts_with(checksum(entry.substr(checksum_bytes))))
      return entry.substr(checksum_bytes);
  } catch (const Error&) {
    // Not built yet.
  }
  Bytes binary = compile();
  try {
    std::filesystem::create_directories(folder);
    replace_file(path, checksum(binary) + binary);
  } catch (const std::runtime_error&) {
    // A read-only or full disk must not stop a search.
  }
  return binary;
}

}  // namespace quern::gpu
