#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/types.h"

namespace quern {

using Path = std::filesystem::path;

// For a new file that may hold recovered texts or targets, and for any other.
constexpr unsigned owner_only = 0600, by_umask = 0666;

// An open file. Every failure is an Error that names it.
class File {
 public:
  File(Path path, int flags, unsigned permissions = by_umask);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  Bytes read(size_t maximum);       // short only at the end of the file
  Bytes read_some(size_t maximum);  // empty only at the end of the file
  bool has_input_within(int milliseconds) const;
  bool is_regular() const;
  int descriptor() const { return descriptor_; }
  void write(std::string_view bytes);
  // Any thread may use these two. Reading fails if the file ends too soon.
  void read_at(u64 offset, std::span<std::byte> bytes) const;
  void write_at(u64 offset, std::span<const std::byte> bytes) const;
  u64 size() const;
  u64 bytes_on_disk() const;  // without its holes
  void sync() const;
  void resize(u64 size) const;
  bool try_lock();  // exclusive; the lock ends with the object or the process
  bool is_still_at_its_path() const;

 private:
  [[noreturn]] void fail(std::string_view action) const;

  Path path_;
  int descriptor_;
};

// With those above it. It may be there already.
void make_folder(const Path& folder);
// Likewise, but only their owner may enter those that are new.
void make_private_folder(const Path& folder);
// Makes a new file's name durable.
void sync_folder_of(const Path& file);

// Opens or makes a file, and its folder, and locks it. Null if another process has the lock.
std::unique_ptr<File> open_locked(const Path& path);

// Throws unless the disk of a folder has this much room.
void require_disk_space(const Path& folder, u64 bytes, std::string_view purpose);

// For messages.
std::string name_of(const Path& path);

// The whole of a file of at most 1 GiB. "-" is standard input.
Bytes read_file(const Path& path);

// After a crash at any moment, `path` holds the old contents or the new. A file keeps its owner and permissions.
void replace_file(const Path& path, std::string_view contents, unsigned permissions_if_new = owner_only);

// The value of an environment variable, or "".
std::string environment(const char* name);

// quern's folder under an XDG base directory, such as ("XDG_CACHE_HOME", ".cache"). Throws if there is no home.
Path xdg_folder(const char* variable, const char* under_home);

}  // namespace quern
