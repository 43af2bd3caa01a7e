#include "runner/hit_log.h"

#include <fcntl.h>

#include "base/record.h"

namespace quern::runner {
namespace {

constexpr size_t piece_bytes = 1 << 20, max_pending = 64 << 20, length_bytes = 4;

// Stops early if the file is shorter.
void read_in_pieces(const Path& path, u64 bytes, const std::function<void(const Bytes&)>& visit) {
  if (bytes == 0) return;
  File file(path, O_RDONLY);
  for (Bytes piece; !(piece = file.read(std::min<u64>(bytes, piece_bytes))).empty(); bytes -= piece.size())
    visit(piece);
}

}  // namespace

bool HitLog::holds(const LogMark& mark) const {
  LogMark found;
  read_in_pieces(path_, mark.bytes, [&](const Bytes& piece) { found.advance(piece); });
  return found == mark;
}

void HitLog::replay(const LogMark& mark, const std::function<void(const Bytes&)>& visit) {
  Bytes unread;
  read_in_pieces(path_, mark.bytes, [&](const Bytes& piece) {
    unread += piece;
    size_t at = 0;
    while (unread.size() - at >= length_bytes) {
      const size_t length = from_little_endian(unread.substr(at, length_bytes))[0];
      if (unread.size() - at - length_bytes < length) break;
      visit(unread.substr(at + length_bytes, length));
      at += length_bytes + length;
    }
    unread.erase(0, at);
  });
  written_ = mark;
}

void HitLog::append(std::string_view candidate) {
  if (has_gap_) return;
  pending_ += word_to_bytes(u32(candidate.size()));
  pending_ += candidate;
  if (pending_.size() < write_from_) return;
  try {
    write_pending(false);
  } catch (const Error&) {
    // The next checkpoint tries again, and says what is wrong.
    write_from_ += piece_bytes;
    has_gap_ = pending_.size() > max_pending;
  }
}

LogMark HitLog::commit() {
  if (has_gap_) throw Error("too many hits could not be written to {}", path_.string());
  if (written_.bytes != 0 || !pending_.empty()) write_pending(true);
  return written_;
}

void HitLog::write_pending(bool sync) {
  File file(path_, O_WRONLY | O_CREAT | O_APPEND, owner_only);
  file.resize(written_.bytes);  // a failed write, or a killed run, may have left more
  file.write(pending_);
  if (sync) file.sync();
  written_.advance(pending_);
  pending_.clear();
  write_from_ = piece_bytes;
}

}  // namespace quern::runner
