#include "base/text_stream.h"

#include <fcntl.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/executor.h"

namespace quern {
namespace {

constexpr size_t piece_bytes = 256 << 10;

}  // namespace

TextStream::TextStream(const Path& path, Edition edition, bool checks_gzip)
    : file_(path, O_RDONLY),
      edition_(edition),
      unpacker_([this] { return file_.read_some(piece_bytes); }, name_of(path), edition, checks_gzip) {}

bool TextStream::is_plain_utf8() const {
  return !is_archive() && unpacker_.compressions().empty() && (!decoder_ || decoder_->wide_encoding() == nullptr);
}

Bytes TextStream::saved_alike(Bytes text) const {
  return compressed(decoder_ ? decoder_->encode(std::move(text)) : text, unpacker_.compressions());
}

Bytes TextStream::next_text() {
  while (!is_over_) {
    if (!is_in_file_) {
      if ((is_over_ = !unpacker_.next_file())) break;
      decoder_ = std::make_unique<TextDecoder>(unpacker_.file_name(), edition_);
      needs_line_break_ = is_in_line_;
    }
    Bytes bytes = unpacker_.read();
    is_in_file_ = !bytes.empty();
    Bytes text = decoder_->decode(std::move(bytes));
    if (text.empty()) continue;
    is_in_line_ = !text.ends_with('\n');
    return std::exchange(needs_line_break_, false) ? '\n' + text : std::move(text);
  }
  return {};
}

// Where the next line starts, or 0 if none does.
size_t TextStream::end_of_line(std::string_view text) const {
  const size_t end = edition_ == Edition::first ? text.find_first_of("\r\n") : text.find('\n');
  return end + (end != Bytes::npos && text.substr(end).starts_with("\r\n") ? 2 : 1);
}

bool TextStream::fill() {
  const Bytes text = next_text();
  const size_t first = is_in_long_line_ ? end_of_line(text) : 0;
  is_in_long_line_ &= first == 0;
  if (!is_in_long_line_) unread_.append(text, first);
  return !text.empty();
}

Bytes TextStream::next_lines(size_t size) {
  using namespace std::chrono;
  poll_caller();
  const auto deadline = steady_clock::now() + 200ms;
  const auto has_waited_enough = [&] {
    const auto left = duration_cast<milliseconds>(deadline - steady_clock::now()).count();
    return !file_.is_regular() && unread_.find('\n') != Bytes::npos &&
           (left <= 0 || !file_.has_input_within(int(left)));
  };
  while (unread_.size() <= size && !has_waited_enough()) {
    if (!fill()) return std::exchange(unread_, {});
    // Growing by doubling would copy all that is read.
    if (unread_.size() > piece_bytes) unread_.reserve(std::min<size_t>(size, 16 << 20) + 2 * piece_bytes);
  }

  Bytes lines = std::exchange(unread_, {});
  size_t end = lines.rfind('\n', size - 1) + 1;
  if (end == 0 && edition_ == Edition::first) end = lines.rfind('\r', size - 1) + 1;
  const size_t next = end == 0                                                     ? end_of_line(lines)
                      : lines[end - 1] == '\r' && lines.compare(end, 1, "\n") == 0 ? end + 1
                                                                                   : end;
  is_in_long_line_ = next == 0;
  if (!is_in_long_line_) unread_ = lines.substr(next);
  lines.resize(end != 0 ? end : size);
  // What is left of a long line must not pass for short lines that end in CR.
  if (end == 0) std::ranges::replace(lines, '\r', ' ');
  return lines;
}

}  // namespace quern
