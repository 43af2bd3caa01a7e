#include "flac/input/source.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "flac/error.h"

namespace quern_flac {

Source::Source(const std::string& path)
    : descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0 || fstat(descriptor_, &status_) != 0) fail_to("open it");
  if (S_ISDIR(status_.st_mode) || isatty(descriptor_) != 0) {
    close(descriptor_);
    fail("it is a {}, not audio", S_ISDIR(status_.st_mode) ? "folder" : "terminal");
  }
  if (is_file()) start_ = u64(std::clamp<off_t>(lseek(descriptor_, 0, SEEK_CUR), 0, status_.st_size));
  if (S_ISFIFO(status_.st_mode)) fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20);  // so that a capture stalls less
}

Source::~Source() { close(descriptor_); }

size_t Source::fetch(u64 offset, std::span<char> to) {
  size_t done = 0;
  while (done < to.size()) {
    const ssize_t count = is_file() ? pread(descriptor_, &to[done], to.size() - done, off_t(start_ + offset + done))
                                    : ::read(descriptor_, &to[done], to.size() - done);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail_to("read it");
    done += size_t(std::max<ssize_t>(count, 0));
  }
  return done;
}

Bytes Source::peek(u64 offset, size_t count) {
  const u64 limit = is_file() ? size() : max_head_bytes;
  if (offset >= limit) return "";
  count = std::min<u64>(count, limit - offset);
  if (is_file()) {
    Bytes bytes(count, 0);
    bytes.resize(fetch(offset, bytes));
    return bytes;
  }
  if (const size_t known = head_.size(); offset + count > known && position_ <= known) {
    head_.resize(offset + count);
    head_.resize(known + fetch(known, std::span(head_).subspan(known)));
  }
  return head_.substr(std::min<u64>(offset, head_.size()), count);
}

size_t Source::read(std::span<char> to) {
  size_t done = position_ < head_.size() ? head_.copy(to.data(), to.size(), position_) : 0;
  done += fetch(position_ + done, to.subspan(done));
  position_ += done;
  return done;
}

Bytes Source::read(size_t count) {
  Bytes bytes(count, 0);
  bytes.resize(read(bytes));
  return bytes;
}

u64 Source::skip(u64 count) {
  const u64 before = position_;
  if (is_file())
    position_ += std::min(count, size() - std::min(size(), position_));
  else
    while (!read(std::min<u64>(count - (position_ - before), 1 << 16)).empty()) continue;
  return position_ - before;
}

void Source::spool() {
  const char* chosen = std::getenv("TMPDIR");
  std::string path = fmt::format("{}/quern-flac-XXXXXX", chosen != nullptr ? chosen : "/var/tmp");
  const auto closer = [](FILE* file) { std::fclose(file); };
  const std::unique_ptr<FILE, decltype(closer)> copy(fdopen(mkstemp(path.data()), "w+"));
  if (!copy) fail_to("make " + path);
  unlink(path.c_str());
  for (Bytes some; !(some = read(1 << 20)).empty();)
    if (std::fwrite(some.data(), some.size(), 1, copy.get()) != 1) fail_to("write " + path);
  if (std::fflush(copy.get()) != 0 || dup2(fileno(copy.get()), descriptor_) < 0 || fstat(descriptor_, &status_) != 0)
    fail_to("write " + path);
  position_ = 0;
  head_ = {};
}

}  // namespace quern_flac
