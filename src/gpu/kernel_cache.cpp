#include "gpu/kernel_cache.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <map>

#include "base/error.h"
#include "base/files.h"
#include "base/gcrypt.h"
#include "base/text.h"

namespace quern::gpu {
namespace {

// An entry's time of modification is that of its last use. Other processes may be deleting entries too.
void evict_least_recently_used(const Path& folder) {
  std::multimap<std::pair<time_t, long>, std::pair<Path, u64>, std::greater<>> newest_first;
  for (const Path& path : std::filesystem::directory_iterator(folder))
    if (struct stat status{}; stat(path.c_str(), &status) == 0)
      newest_first.insert({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec}, {path, status.st_size}});
  u64 total = 0;
  std::error_code ignored;
  for (const auto& [used, entry] : newest_first)
    if ((total += round_up<u64>(entry.second, 4096)) > max_kernel_cache_bytes) remove(entry.first, ignored);
}

}  // namespace

Bytes cached_binary(std::string_view compiler, std::string_view source, const std::function<Bytes()>& compile,
                    const std::function<void(const Bytes&)>& load) {
  const std::string name = to_hex(checksum(fmt::format("1\n{}\n{}", compiler, source)));
  const auto folder = [] { return xdg_folder("XDG_CACHE_HOME", ".cache") / "kernels"; };
  try {
    const Bytes entry = read_file(folder() / name);
    if (Bytes binary = entry.substr(std::min(entry.size(), checksum_bytes));
        !binary.empty() && entry.starts_with(checksum(binary))) {
      load(binary);
      utimensat(AT_FDCWD, (folder() / name).c_str(), nullptr, 0);
      return binary;
    }
  } catch (const Error&) {
    // Not built yet, or not for this driver.
  }
  Bytes binary = compile();
  try {
    make_private_folder(folder());
    replace_file(folder() / name, checksum(binary) + binary);
    evict_least_recently_used(folder());
  } catch (const std::runtime_error&) {
    // No home, or a read-only or full disk, must not stop a search.
  }
  load(binary);
  return binary;
}

}  // namespace quern::gpu
