#include "base/line_writer.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <system_error>

#include "base/clock.h"

namespace quern {
namespace {

constexpr double patience_seconds = 0.2;

// A pipe takes up to PIPE_BUF bytes all at once, or not at all.
std::string_view first_lines(std::string_view lines) {
  if (lines.size() <= PIPE_BUF) return lines;
  const size_t end = lines.rfind('\n', PIPE_BUF - 1);
  return lines.substr(0, (end != std::string_view::npos ? end : std::min(lines.find('\n'), lines.size())) + 1);
}

}  // namespace

LineWriter::LineWriter(int descriptor, std::string name, std::function<bool()> is_stopped)
    : descriptor_(descriptor), name_(std::move(name)), is_stopped_(std::move(is_stopped)) {
  struct stat status {};
  fstat(descriptor, &status);
  is_regular_ = S_ISREG(status.st_mode);
  is_pipe_ = S_ISFIFO(status.st_mode);
}

void LineWriter::fail(int error) const {
  if (error == EPIPE || error == EBADF || error == ECONNRESET || (error == EIO && !is_regular_))
    throw OutputClosed("{} was closed", name_);
  throw OutputError("cannot write results to {}: {}", name_, std::generic_category().message(error));
}

size_t LineWriter::unread() const {
  int bytes = 0;
  return is_pipe_ && ioctl(descriptor_, FIONREAD, &bytes) == 0 ? size_t(bytes) : 0;
}

void LineWriter::wait_for_room(size_t bytes) {
  // A longer line goes only where it is sure to fit, though the pipe's pages may be half empty.
  const auto fits = [&] {
    return bytes <= PIPE_BUF || unread() == 0 ||
           2 * (unread() + PIPE_BUF) + bytes <= size_t(fcntl(descriptor_, F_GETPIPE_SZ));
  };
  for (Clock clock;;) {
    const double start = clock.now();
    pollfd output{descriptor_, POLLOUT, 0};
    const bool is_ready = poll(&output, 1, 0) > 0;
    if (is_ready && (output.revents != POLLOUT || fits())) return;
    if (waited_since_stop_ > patience_seconds) throw OutputClosed("{} is not being read", name_);
    is_ready ? poll(nullptr, 0, 1) : poll(&output, 1, 50);
    if (is_stopped_()) waited_since_stop_ += clock.now() - start;
  }
}

void LineWriter::write(std::string_view lines) {
  for (size_t done = 0; done < lines.size();) {
    const std::string_view piece = is_regular_ ? lines.substr(done) : first_lines(lines.substr(done));
    if (!is_regular_) wait_for_room(piece.size());
    const ssize_t count = ::write(descriptor_, piece.data(), piece.size());
    const int error = errno;
    if (count > 0) done += size_t(count);
    if (count >= 0 || error == EINTR || error == EAGAIN) continue;
    // A full disk has taken only the start of a line.
    if (const size_t torn = done - (lines.substr(0, done).rfind('\n') + 1); is_regular_ && torn != 0) {
      [[maybe_unused]] const int cut = ftruncate(descriptor_, lseek(descriptor_, -off_t(torn), SEEK_CUR));
    }
    fail(error);
  }
}

// The wait is short, since a parent may read only after we have ended.
void LineWriter::sync() {
  if (is_regular_ && fdatasync(descriptor_) != 0 && errno != EINVAL) fail(errno);
  const Clock clock;
  for (const double start = clock.now(); unread() != 0 && clock.now() < start + patience_seconds;)
    if (pollfd output{descriptor_, 0, 0}; poll(&output, 1, 1) > 0 && unread() != 0) fail(EPIPE);
}

}  // namespace quern
