#include "base/files.h"

#include <fcntl.h>
#include <poll.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <thread>

#include "base/error.h"
#include "base/executor.h"
#include "base/text.h"

namespace quern {

File::File(Path path, int flags, unsigned permissions)
    : path_(std::move(path)),
      descriptor_(path_ == "-"
                      ? dup(STDIN_FILENO)
                      : open(path_.c_str(), flags | O_CLOEXEC | (flags == O_RDONLY ? O_NONBLOCK : 0), permissions)) {
  if (descriptor_ < 0) fail("open");
  // A named pipe's writer is waited for only in reading, which can be cancelled.
  if (flags == O_RDONLY && path_ != "-") fcntl(descriptor_, F_SETFL, 0);
}

File::~File() { close(descriptor_); }

void File::fail(std::string_view action) const {
  const std::string reason = std::generic_category().message(errno);
  throw Error("cannot {} {}: {}", action, printable(path_.string()), reason);
}

Bytes File::read(size_t maximum) {
  Bytes bytes;
  for (Bytes piece;
       bytes.size() < maximum && !(piece = read_some(std::min<size_t>(65536, maximum - bytes.size()))).empty();)
    bytes += piece;
  return bytes;
}

Bytes File::read_some(size_t maximum) {
  while (!has_input_within(50)) stop_if_cancelled();
  Bytes bytes(maximum, '\0');
  ssize_t count = 0;
  while ((count = ::read(descriptor_, bytes.data(), maximum)) < 0)
    if (errno != EINTR) fail("read");
  bytes.resize(size_t(count));
  return bytes;
}

bool File::has_input_within(int milliseconds) const {
  pollfd input{descriptor_, POLLIN, 0};
  return poll(&input, 1, milliseconds) > 0;
}

bool File::is_regular() const {
  struct stat status {};
  return fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode);
}

void File::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail("write");
    if (count > 0) bytes.remove_prefix(size_t(count));
  }
}

void File::read_at(u64 offset, std::span<std::byte> bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = pread(descriptor_, &bytes[done], bytes.size() - done, off_t(offset + done));
    if (count < 0 && errno != EINTR) fail("read");
    if (count == 0) throw Error("{} was cut short while it was being read", name_of(path_));
    if (count > 0) done += size_t(count);
  }
}

void File::write_at(u64 offset, std::span<const std::byte> bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = pwrite(descriptor_, &bytes[done], bytes.size() - done, off_t(offset + done));
    if (count < 0 && errno != EINTR) fail("write");
    if (count > 0) done += size_t(count);
  }
}

u64 File::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail("read");
  return u64(status.st_size);
}

u64 File::bytes_on_disk() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail("read");
  return 512 * u64(status.st_blocks);
}

void File::sync() const {
  if (fsync(descriptor_) != 0 && errno != EINVAL) fail("write");
}

void File::resize(u64 size) const {
  if (ftruncate(descriptor_, off_t(size)) != 0) fail("resize");
}

bool File::try_lock() {
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) fail("lock");
  return false;
}

bool File::is_still_at_its_path() const {
  struct stat opened {};
  struct stat named {};
  return fstat(descriptor_, &opened) == 0 && stat(path_.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

void make_folder(const Path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw Error("cannot make {}: {}", name_of(folder), error.message());
}

void make_private_folder(const Path& folder) {
  if (std::error_code absent; folder.empty() || std::filesystem::is_directory(folder, absent)) return;
  make_private_folder(folder.parent_path());
  if (mkdir(folder.c_str(), 0700) == 0) return;
  const std::string reason = std::generic_category().message(errno);
  if (std::error_code absent; !std::filesystem::is_directory(folder, absent))
    throw Error("cannot make {}: {}", name_of(folder), reason);
}

void sync_folder_of(const Path& file) {
  const Path folder = std::filesystem::absolute(file).parent_path();
  if (access(folder.c_str(), R_OK) == 0) File(folder, O_RDONLY).sync();
}

// A process that was killed keeps its lock until the driver has let go of its card. One that finishes may delete both
// the file and the folder.
std::unique_ptr<File> open_locked(const Path& path) {
  for (int attempt = 0; attempt < 100; ++attempt) {
    if (path.has_parent_path()) make_folder(path.parent_path());
    auto file = std::make_unique<File>(path, O_RDWR | O_CREAT);
    if (file->try_lock() && file->is_still_at_its_path()) return file;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return nullptr;
}

void require_disk_space(const Path& folder, u64 bytes, std::string_view purpose) {
  std::error_code unknown;
  const u64 room = std::filesystem::space(folder, unknown).available;
  if (!unknown && room < bytes)
    throw Error("{} needs {} of disk, and {} has only {} free; make room, or use another disk", purpose,
                describe_bytes(double(bytes)), name_of(folder), describe_bytes(double(room)));
}

std::string name_of(const Path& path) { return path == "-" ? "standard input" : printable(path.string()); }

Bytes read_file(const Path& path) {
  constexpr size_t limit = size_t(1) << 30;
  Bytes bytes = File(path, O_RDONLY).read(limit + 1);
  if (bytes.size() > limit) throw Error("{} is larger than the limit of 1 GiB; split it", printable(path.string()));
  return bytes;
}

void replace_file(const Path& path, std::string_view contents, unsigned permissions_if_new) {
  const Path pending = fmt::format("{}.{}.tmp", path.string(), gettid());
  std::error_code error;
  try {
    struct stat old {};
    const bool is_new = stat(path.c_str(), &old) != 0;
    std::filesystem::remove(pending, error);
    File file(pending, O_WRONLY | O_CREAT | O_EXCL, is_new ? permissions_if_new : owner_only);
    file.write(contents);
    if (!is_new) {  // what the old group was allowed must not pass to another
      const bool keeps_group = fchown(file.descriptor(), geteuid() == 0 ? old.st_uid : uid_t(-1), old.st_gid) == 0;
      fchmod(file.descriptor(), old.st_mode & (keeps_group ? 0777 : 0707));
    }
    file.sync();
    std::filesystem::rename(pending, path, error);
    if (error) throw Error("cannot replace {}: {}", printable(path.string()), error.message());
  } catch (const Error&) {
    std::filesystem::remove(pending, error);
    throw;
  }
  sync_folder_of(path);
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

Path xdg_folder(const char* variable, const char* under_home) {
  if (const Path base = environment(variable); base.is_absolute()) return base / "quern";
  Path home = environment("HOME");
  if (home.empty())
    if (const passwd* user = getpwuid(getuid())) home = user->pw_dir;
  if (!home.is_absolute()) throw Error("there is no home folder for quern's files; set HOME or {}", variable);
  return home / under_home / "quern";
}

}  // namespace quern
