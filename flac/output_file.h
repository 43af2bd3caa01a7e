#pragma once

#include <sys/stat.h>

#include <filesystem>

#include "flac/audio.h"

namespace quern_flac {

// A file that gets its name only when it is whole and on the disk. Until then it has none, so even a kill leaves
// nothing. Where a file system cannot do that, it is hidden as .quern-flac-*.part. One may be open at a time.
class OutputFile {
 public:
  // It takes the permissions and the time of `model`, unless that is null.
  OutputFile(std::filesystem::path path, bool may_replace, const struct stat* model);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write_at(u64 offset, std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail_to_write() const;
  void hide_as(const std::filesystem::path& path);
  std::filesystem::path new_hidden_name() const;

  std::filesystem::path path_, folder_, hidden_;
  bool may_replace_;
  timespec modified_{0, UTIME_OMIT};
  int descriptor_;
};

}  // namespace quern_flac
