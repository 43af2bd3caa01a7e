#pragma once

#include <bit>
#include <span>

#include "support/files.h"

namespace quern {

static_assert(std::endian::native == std::endian::little, "tables are read and written as they lie in memory");

// A file that any thread may read and write at any place. Every failure is an Error that names it.
class PlacedFile {
 public:
  PlacedFile(Path path, int flags);
  PlacedFile(const PlacedFile&) = delete;
  PlacedFile& operator=(const PlacedFile&) = delete;
  ~PlacedFile();

  u64 size() const;
  u64 bytes_on_disk() const;  // without its holes
  void read(u64 offset, std::span<std::byte> bytes) const;
  void write(u64 offset, std::span<const std::byte> bytes) const;
  void resize(u64 size) const;
  void sync() const;

 private:
  void check(bool succeeded, std::string_view action) const;

  Path path_;
  int descriptor_;
};

// Throws unless the disk of a folder has this much room.
void demand_room(const Path& folder, u64 bytes, std::string_view purpose);

// For people: "1.07 GB".
std::string describe_bytes(double bytes);

}  // namespace quern
