#pragma once

#include <sys/stat.h>

#include <span>

#include "flac/audio.h"

namespace quern_flac {

// The bytes of a file or a pipe. Headers are parsed by `peek`, in any order; the rest is then read once.
class Source {
 public:
  // Of a pipe, `peek` sees no more than this.
  static constexpr u64 max_head_bytes = 20 << 20;

  // "-" is standard input.
  explicit Source(const std::string& path);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source();

  bool is_file() const { return S_ISREG(status_.st_mode); }
  const struct stat& status() const { return status_; }
  u64 size() const { return u64(status_.st_size) - start_; }  // of a file
  u64 position() const { return position_; }

  // These give fewer bytes only at the end.
  Bytes peek(u64 offset, size_t count);
  size_t read(std::span<char> to);
  Bytes read(size_t count);
  u64 skip(u64 count);

  // Copies a pipe, none of which has been read, to a temporary file, which it then is.
  void spool();

 private:
  size_t fetch(u64 offset, std::span<char> to);

  int descriptor_;
  struct stat status_ {};
  u64 start_ = 0, position_ = 0;
  Bytes head_;  // of a pipe
};

}  // namespace quern_flac
