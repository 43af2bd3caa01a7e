#include "base/text_stream.h"

#include <fcntl.h>
#include <iconv.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace quern {
namespace {

using namespace std::string_view_literals;

constexpr size_t piece_bytes = 256 << 10;

// Enough of the start to know any mark. A pipe's first line may be shorter, and must not have to wait.
template <class Read>
Bytes read_start(Read read) {
  Bytes start;
  for (Bytes piece; start.size() < 6 && start.find('\n') == Bytes::npos && !(piece = read()).empty();) start += piece;
  return start;
}

const char* encoding_of(std::string_view start) {
  if (start.starts_with("\xff\xfe\0\0"sv) || start.starts_with("\0\0\xfe\xff"sv)) return "UTF-32";
  return start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff") ? "UTF-16" : nullptr;
}

void refuse_if_not_text(std::string_view start, const std::string& name) {
  for (const std::string_view mark :
       {"PK\3\4"sv, "\3757zXZ"sv, "7z\xbc\xaf"sv, "\x28\xb5\x2f\xfd"sv, "Rar!\x1a"sv, "BZh91AY&"sv})
    if (start.starts_with(mark)) throw Error("{} is an archive that quern cannot read; unpack it, or use gzip", name);
  // Real word lists have the odd zero byte.
  if (size_t(std::ranges::count(start, '\0')) > start.size() / 8) refuse_zero_bytes(name);
}

}  // namespace

void refuse_zero_bytes(const std::string& name) {
  throw Error("{} holds zero bytes, so it is binary or UTF-16 without a byte order mark; save it as UTF-8", name);
}

class TextStream::Inflater {
 public:
  explicit Inflater(Bytes start) {
    if (inflateInit2(&stream_, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
    feed(std::move(start));
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  Bytes next(File& file, const std::string& name) {
    Bytes out(piece_bytes, '\0');
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    for (stream_.avail_out = piece_bytes; stream_.avail_out == piece_bytes;) {
      const bool is_dry = stream_.avail_in == 0 && !feed(file.read_some(piece_bytes));
      if (is_dry && stream_.total_in == 0) break;
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status == Z_STREAM_END)
        inflateReset(&stream_);  // files may be joined
      else if (status != Z_OK)
        throw Error("{} is a gzip file that is {}", name, is_dry ? "cut short" : "damaged");
    }
    out.resize(piece_bytes - stream_.avail_out);
    return out;
  }

 private:
  bool feed(Bytes bytes) {
    in_ = std::move(bytes);
    stream_.next_in = reinterpret_cast<Bytef*>(in_.data());
    stream_.avail_in = uInt(in_.size());
    return !in_.empty();
  }

  z_stream stream_{};
  Bytes in_;
};

class TextStream::Converter {
 public:
  Converter(const char* encoding, const std::string& name)
      : encoding_(encoding), name_(name), converter_(iconv_open("UTF-8", encoding)) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) throw Error("{} is {}; save it as UTF-8", name, encoding);
  }
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter() { iconv_close(converter_); }

  // No bytes mean the end.
  Bytes convert(const Bytes& bytes) {
    left_ += bytes;
    Bytes text(2 * left_.size(), '\0');
    char *in = left_.data(), *out = text.data();
    size_t in_left = left_.size(), out_left = text.size();
    const bool is_wrong =
        iconv(converter_, &in, &in_left, &out, &out_left) == size_t(-1) && (errno != EINVAL || bytes.empty());
    done_ += left_.size() - in_left;
    if (is_wrong)
      throw Error("{} starts as {} but cannot be read as that at byte {}; save it as UTF-8", name_, encoding_, done_);
    left_.erase(0, left_.size() - in_left);
    text.resize(text.size() - out_left);
    return text;
  }

 private:
  const char* encoding_;
  std::string name_;
  iconv_t converter_;
  Bytes left_;
  u64 done_ = 0;
};

TextStream::TextStream(const Path& path) : name_(name_of(path)), file_(path, O_RDONLY) {}
TextStream::~TextStream() = default;

Bytes TextStream::next_bytes() { return inflater_ ? inflater_->next(file_, name_) : file_.read_some(piece_bytes); }

Bytes TextStream::next_text() {
  Bytes bytes = has_started_ ? next_bytes() : read_start([&] { return next_bytes(); });
  if (!std::exchange(has_started_, true)) {
    if (bytes.starts_with("\x1f\x8b")) {
      inflater_ = std::make_unique<Inflater>(std::move(bytes));
      bytes = read_start([&] { return next_bytes(); });
    }
    if (const char* encoding = encoding_of(bytes))
      converter_ = std::make_unique<Converter>(encoding, name_);
    else
      refuse_if_not_text(bytes, name_);
    if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  }
  if (!converter_) return bytes;
  for (;; bytes = next_bytes())
    if (Bytes text = converter_->convert(bytes); !text.empty() || bytes.empty()) return text;
}

bool TextStream::fill() {
  Bytes text = next_text();
  if (text.empty()) return false;
  if (is_in_long_line_) {
    const size_t end = text.find_first_of("\r\n");
    is_in_long_line_ = end == Bytes::npos;
    text.erase(0, is_in_long_line_ ? end : end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1));
  }
  unread_ += text;
  return true;
}

Bytes TextStream::next_lines(size_t size) {
  using namespace std::chrono;
  const auto deadline = steady_clock::now() + 200ms;
  const auto has_waited_enough = [&] {
    const auto left = duration_cast<milliseconds>(deadline - steady_clock::now()).count();
    return !file_.is_regular() && unread_.find('\n') != Bytes::npos &&
           (left <= 0 || !file_.has_input_within(int(left)));
  };
  while (unread_.size() <= size && !has_waited_enough())
    if (!fill()) return std::exchange(unread_, {});

  size_t end = unread_.rfind('\n', size - 1);
  if (end == Bytes::npos) end = unread_.rfind('\r', size - 1);
  Bytes lines = std::exchange(unread_, {});
  const size_t next = end != Bytes::npos ? end : lines.find_first_of("\r\n");
  is_in_long_line_ = next == Bytes::npos;
  if (!is_in_long_line_) unread_ = lines.substr(next + (lines.compare(next, 2, "\r\n") == 0 ? 2 : 1));
  lines.resize(end != Bytes::npos ? end + 1 : size);
  return lines;
}

}  // namespace quern
