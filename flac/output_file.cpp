#include "flac/output_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <random>

#include "flac/error.h"

namespace quern_flac {
namespace {

char file_to_remove[PATH_MAX];

void remove_and_die(int signal) {
  unlink(file_to_remove);
  std::signal(signal, SIG_DFL);
  raise(signal);
}

[[noreturn]] void fail_as_existing(const std::filesystem::path& path) {
  fail("{} exists; use -f to replace it, or -o for another name", path.string());
}

}  // namespace

OutputFile::OutputFile(std::filesystem::path path, bool may_replace, const struct stat* model)
    : path_(std::move(path)), folder_(path_.has_parent_path() ? path_.parent_path() : "."), may_replace_(may_replace) {
  struct stat existing {};
  if (stat(path_.c_str(), &existing) == 0 && !S_ISREG(existing.st_mode))
    fail("{} is not a regular file; give -o the name of one", path_.string());
  const bool exists = lstat(path_.c_str(), &existing) == 0;
  if (!exists && errno != ENOENT) fail_to_write();
  if (exists && !may_replace) fail_as_existing(path_);

  const mode_t permissions = model != nullptr ? (model->st_mode & 0666) | 0600 : 0666;
  if (model != nullptr) modified_ = model->st_mtim;
  descriptor_ =
      access("/proc/self/fd", X_OK) == 0 ? open(folder_.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, permissions) : -1;
  if (descriptor_ >= 0) return;
  const std::filesystem::path hidden = new_hidden_name();
  descriptor_ = open(hidden.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, permissions);
  if (descriptor_ < 0) fail_to_write();
  hide_as(hidden);
}

OutputFile::~OutputFile() {
  close(descriptor_);
  if (!hidden_.empty()) unlink(hidden_.c_str());
}

void OutputFile::write_at(u64 offset, std::string_view bytes) {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = pwrite(descriptor_, &bytes[done], bytes.size() - done, off_t(offset + done));
    if (count < 0 && errno != EINTR) fail_to_write();
    done += size_t(std::max<ssize_t>(count, 0));
  }
  // The disk starts now, so that the last sync finds little to do.
  sync_file_range(descriptor_, off_t(offset), off_t(bytes.size()), SYNC_FILE_RANGE_WRITE);
}

void OutputFile::commit() {
  const timespec times[] = {{0, UTIME_OMIT}, modified_};
  futimens(descriptor_, times);
  if (fsync(descriptor_) != 0) fail_to_write();

  const std::string unnamed = fmt::format("/proc/self/fd/{}", descriptor_);
  const auto link_as = [&](const std::filesystem::path& name) {
    return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  };
  bool is_named = hidden_.empty() && link_as(path_);
  if (!is_named && may_replace_) {
    if (hidden_.empty()) {
      hide_as(new_hidden_name());
      if (!link_as(hidden_)) fail_to_write();
    }
    is_named = rename(hidden_.c_str(), path_.c_str()) == 0;
  } else if (!is_named && !hidden_.empty()) {  // NFS lacks the first way, and FAT the second
    is_named = renameat2(AT_FDCWD, hidden_.c_str(), AT_FDCWD, path_.c_str(), RENAME_NOREPLACE) == 0 ||
               (errno != EEXIST && link(hidden_.c_str(), path_.c_str()) == 0);
    if (!is_named && errno != EEXIST && access(path_.c_str(), F_OK) != 0)  // and some in user space lack both
      is_named = rename(hidden_.c_str(), path_.c_str()) == 0;
  }
  if (!is_named) errno == EEXIST ? fail_as_existing(path_) : fail_to_write();

  if (const int folder = open(folder_.c_str(), O_RDONLY | O_CLOEXEC); folder >= 0) {
    fsync(folder);
    close(folder);
  }
}

void OutputFile::fail_to_write() const { fail_to("write " + path_.string()); }

void OutputFile::hide_as(const std::filesystem::path& path) {
  hidden_ = path;
  file_to_remove[hidden_.native().copy(file_to_remove, sizeof file_to_remove - 1)] = 0;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    if (std::signal(signal, remove_and_die) == SIG_IGN) std::signal(signal, SIG_IGN);
}

std::filesystem::path OutputFile::new_hidden_name() const {
  std::random_device random;
  return folder_ / fmt::format(".quern-flac-{:08x}{:08x}.part", random(), random());
}

}  // namespace quern_flac
