#include "table/placed_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.h"
#include "support/text.h"

namespace quern {

PlacedFile::PlacedFile(Path path, int flags)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  check(descriptor_ >= 0, "open");
}

PlacedFile::~PlacedFile() { close(descriptor_); }

void PlacedFile::check(bool succeeded, std::string_view action) const {
  if (succeeded) return;
  const std::string reason = std::generic_category().message(errno);
  throw Error("cannot {} {}: {}", action, name_of(path_), reason);
}

u64 PlacedFile::size() const {
  struct stat status {};
  check(fstat(descriptor_, &status) == 0, "read");
  return u64(status.st_size);
}

u64 PlacedFile::bytes_on_disk() const {
  struct stat status {};
  check(fstat(descriptor_, &status) == 0, "read");
  return 512 * u64(status.st_blocks);
}

void PlacedFile::read(u64 offset, std::span<std::byte> bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = pread(descriptor_, &bytes[done], bytes.size() - done, off_t(offset + done));
    check(count >= 0 || errno == EINTR, "read");
    if (count == 0) throw Error("{} was cut short while it was being read", name_of(path_));
    if (count > 0) done += size_t(count);
  }
}

void PlacedFile::write(u64 offset, std::span<const std::byte> bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = pwrite(descriptor_, &bytes[done], bytes.size() - done, off_t(offset + done));
    check(count >= 0 || errno == EINTR, "write");
    if (count > 0) done += size_t(count);
  }
}

void PlacedFile::resize(u64 size) const { check(ftruncate(descriptor_, off_t(size)) == 0, "write"); }

void PlacedFile::sync() const { check(fsync(descriptor_) == 0 || errno == EINVAL, "write"); }

void demand_room(const Path& folder, u64 bytes, std::string_view purpose) {
  std::error_code unknown;
  const u64 room = std::filesystem::space(folder, unknown).available;
  if (!unknown && room < bytes)
    throw Error("{} needs {} of disk, and {} has only {} free; make room, or use another disk", purpose,
                describe_bytes(double(bytes)), name_of(folder), describe_bytes(double(room)));
}

std::string describe_bytes(double bytes) { return with_si_prefix(bytes) + "B"; }

}  // namespace quern
