#include "base/line_file.h"

#include <fcntl.h>
#include <poll.h>

namespace quern {
namespace {

// If we could read a pipe ourselves, it would take lines that nobody else reads.
int flags_to_append(const Path& path) {
  std::error_code absent;
  return (std::filesystem::is_fifo(path, absent) ? O_WRONLY : O_RDWR) | O_CREAT | O_APPEND;
}

}  // namespace

LineFile::LineFile(const Path& path, unsigned permissions, const std::function<bool()>& is_stopped)
    : path_(path),
      is_stopped_(is_stopped),
      file_(path, flags_to_append(path), permissions),
      writer_(file_.descriptor(), name_of(path), is_stopped) {}

void LineFile::set_lock(short type) {
  struct flock whole {};
  whole.l_type = type;
  while (fcntl(file_.descriptor(), F_OFD_SETLK, &whole) != 0 && (errno == EAGAIN || errno == EACCES)) {
    if (is_stopped_()) throw OutputClosed("another process has locked {}", name_of(path_));
    poll(nullptr, 0, 10);
  }
}

// A crash may have left zeros at the end, or the start of a line that now comes again. Both go. Anything else there
// stays, and the newline that it lacks is returned.
std::string LineFile::mend_end(std::string_view lines) {
  const u64 size = file_.size();
  Bytes tail(std::min<u64>(size, 1 << 17), '\0');
  const u64 start = size - tail.size();
  file_.read_at(start, std::as_writable_bytes(std::span(tail)));
  tail.resize(tail.find_last_not_of('\0') + 1);
  const size_t whole = tail.rfind('\n') + 1;
  const Bytes last = tail.substr(whole);
  const bool is_torn = lines.starts_with(last) || lines.find('\n' + last) != Bytes::npos;
  if (const u64 kept = start + (is_torn ? whole : tail.size()); kept != size) file_.resize(kept);
  return is_torn ? "" : "\n";
}

void LineFile::append(std::string_view lines) {
  if (!is_regular()) return writer_.write(lines);
  set_lock(F_WRLCK);
  try {
    writer_.write(mend_end(lines).append(lines));
    writer_.sync();
    if (file_.size() == lines.size()) sync_folder_of(path_);
  } catch (const Error& error) {
    set_lock(F_UNLCK);
    throw OutputError("{}", error.what());
  }
  set_lock(F_UNLCK);
}

}  // namespace quern
