#include "base/text_decoder.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/error.h"

namespace quern {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr size_t longest_held = 1 << 20, max_dropped_zeros = 256 << 20;
// Fewer CRs than this before the first LF are part of the line, and so are fewer zero bytes at a line's start.
constexpr size_t too_many_for_a_line = 8;

const char* encoding_of(std::string_view start) {
  if (start.starts_with("\xff\xfe")) return start.starts_with("\xff\xfe\0\0"sv) ? "UTF-32LE" : "UTF-16LE";
  return start.starts_with("\xfe\xff") ? "UTF-16BE" : start.starts_with("\0\0\xfe\xff"sv) ? "UTF-32BE" : nullptr;
}

}  // namespace

void refuse_zero_bytes(const std::string& name) {
  throw Error("{} holds zero bytes, so it is binary or UTF-16 without a byte order mark; save it as UTF-8", name);
}

class TextDecoder::Converter {
 public:
  Converter(const char* from, const char* to, const std::string& name)
      : from_(from), name_(name), converter_(iconv_open(to, from)) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) throw Error("{} is {}; save it as UTF-8", name, from);
  }
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter() { iconv_close(converter_); }

  Bytes convert(std::string_view bytes) {
    left_ += bytes;
    Bytes text(4 * left_.size(), '\0');
    char *in = left_.data(), *out = text.data();
    size_t in_left = left_.size(), out_left = text.size();
    const bool is_wrong = iconv(converter_, &in, &in_left, &out, &out_left) == size_t(-1) && errno != EINVAL;
    done_ += left_.size() - in_left;
    if (is_wrong) fail();
    left_.erase(0, left_.size() - in_left);
    text.resize(text.size() - out_left);
    if (!bytes.empty()) ends_in_plain_lf_ = bytes.size() > 1 && bytes.back() == '\n' && bytes.end()[-2] > 0;
    return text;
  }

  // Lines of UTF-8 that were appended would pass for Chinese.
  void finish() const {
    if ((ends_in_plain_lf_ && from_ == "UTF-16LE"sv) || left_.find_first_not_of('\0') != Bytes::npos) fail();
  }

 private:
  [[noreturn]] void fail() const {
    throw Error("{} starts as {} but cannot be read as that at byte {}; save it as UTF-8", name_, from_, done_);
  }

  const char* from_;
  std::string name_;
  iconv_t converter_;
  Bytes left_;
  u64 done_ = 0;
  bool ends_in_plain_lf_ = false;
};

TextDecoder::TextDecoder(std::string name, Edition edition) : name_(std::move(name)), edition_(edition) {}
TextDecoder::~TextDecoder() = default;

Bytes TextDecoder::decode(Bytes bytes) {
  const bool is_first = !std::exchange(has_started_, true), is_last = bytes.empty();
  if (is_first && (encoding_ = encoding_of(bytes)) != nullptr)
    converter_ = std::make_unique<Converter>(encoding_, "UTF-8", name_);
  if (converter_) bytes = converter_->convert(bytes);
  if (converter_ && is_last) converter_->finish();
  if (is_first && (has_mark_ = bytes.starts_with(byte_order_mark))) bytes.erase(0, byte_order_mark.size());
  if (edition_ == Edition::first) return bytes;

  size_t from = held_.size();
  held_ += bytes;
  if (!ends_lines_in_cr_) {
    const size_t lf = held_.find('\n');
    if (lf == Bytes::npos && !is_last && held_.size() < longest_held) return {};
    const auto crs = size_t(std::ranges::count(std::string_view(held_).substr(0, lf), '\r'));
    ends_lines_in_cr_ = crs >= (lf == Bytes::npos ? 1 : too_many_for_a_line);
    from = 0;
  }
  if (*ends_lines_in_cr_) end_lines_in_lf(from);

  const size_t end = is_last ? held_.size() : end_of_whole_lines();
  Bytes text = std::exchange(held_, held_.substr(end));
  text.resize(end);
  const bool has_zeros = text.find('\0') != Bytes::npos;
  if (has_zeros || text.find(byte_order_mark) != Bytes::npos) text = mended(text);
  // Real word lists have the odd zero byte.
  if (dropped_zeros_ > max_dropped_zeros ||
      (has_zeros && !is_known_as_text_ && size_t(std::ranges::count(text, '\0')) > text.size() / 8))
    refuse_zero_bytes(name_);
  is_known_as_text_ |= !text.empty();
  // Or, taken by itself, the last line would look like several that end in CR.
  if (is_last && !text.ends_with('\n') && text.find('\r', text.rfind('\n') + 1) != Bytes::npos) text += '\n';
  return text;
}

void TextDecoder::end_lines_in_lf(size_t from) {
  size_t end = from;
  for (const char c : std::string_view(held_).substr(from))
    if (!std::exchange(is_after_cr_, c == '\r') || c != '\n') held_[end++] = c == '\r' ? '\n' : c;
  held_.resize(end);
}

// In UTF-16, a zero byte is still to come after the LF.
size_t TextDecoder::end_of_whole_lines() const {
  const auto is_wide = [&](size_t end) { return end > 1 && held_[end - 2] == '\0'; };
  size_t end = held_.rfind('\n') + 1;
  if (end == held_.size() && is_wide(end)) end = held_.rfind('\n', end - 2) + 1;
  if (is_wide(end) && held_[end] == '\0') ++end;
  return held_.size() - end >= longest_held ? held_.size() : end;
}

// A crash leaves zero bytes, PowerShell's >> appends UTF-16, and each of some joined files brings its byte order mark.
Bytes TextDecoder::mended(std::string_view text) {
  Bytes lines, converted;
  std::optional<Converter> utf16;
  while (!text.empty()) {
    if (const size_t zeros = text.find_first_not_of('\0'); zeros >= too_many_for_a_line) {
      dropped_zeros_ += std::min(zeros, text.size());
      text.remove_prefix(std::min(zeros, text.size()));
      continue;
    }
    const size_t lf = text.find('\n');
    const bool is_whole = lf != Bytes::npos;
    is_in_utf16_ = is_whole ? lf % 2 == 0 && text.substr(lf + 1).starts_with('\0') &&
                                  (is_in_utf16_ || (lf > 0 && text[lf - 1] == '\0'))
                            : is_in_utf16_ && text.size() % 2 == 0 && text.back() == '\0';
    std::string_view line = text.substr(0, is_whole ? lf + (is_in_utf16_ ? 2 : 1) : text.size());
    text.remove_prefix(line.size());
    if (is_in_utf16_ && !utf16) utf16.emplace("UTF-16LE", "UTF-8", "a line of " + name_);
    if (is_in_utf16_ && utf16) line = converted = utf16->convert(line);
    line = line.substr(0, line.find_last_not_of('\0') + 1);
    // Where files with marks were joined, a mark inside a line follows a last line that had no ending.
    for (size_t mark = 0; (mark = line.find(byte_order_mark)) == 0 || (has_mark_ && mark != Bytes::npos);) {
      if (mark != 0) lines.append(line.substr(0, mark)) += '\n';
      line.remove_prefix(mark + byte_order_mark.size());
    }
    lines += line;
  }
  return lines;
}

Bytes TextDecoder::encode(Bytes text) const {
  if (ends_lines_in_cr_.value_or(false)) std::ranges::replace(text, '\n', '\r');
  if (has_mark_) text.insert(0, byte_order_mark);
  return encoding_ != nullptr ? Converter("UTF-8", encoding_, name_).convert(text) : text;
}

}  // namespace quern
