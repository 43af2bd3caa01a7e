#include "support/lines.h"

#include <iconv.h>

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace quern {
namespace {

using namespace std::string_view_literals;

std::string to_utf8(Bytes bytes, const char* encoding, const Path& path) {
  std::string text(2 * bytes.size(), '\0');
  char *in = bytes.data(), *out = text.data();
  size_t in_left = bytes.size(), out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) != -1) {
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
  }
  if (in_left != 0)
    throw Error("{} starts as {} but cannot be read as that at byte {}; save it as UTF-8", printable(path.string()),
                encoding, bytes.size() - in_left);
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

std::string read_text(const Path& path) {
  Bytes bytes = read_file(path);
  if (bytes.starts_with("\xff\xfe\0\0"sv) || bytes.starts_with("\0\0\xfe\xff"sv))
    return to_utf8(std::move(bytes), "UTF-32", path);
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) return to_utf8(std::move(bytes), "UTF-16", path);
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  if (bytes.find('\0') != Bytes::npos)
    throw Error("{} holds zero bytes, so it is binary or UTF-16 without a byte order mark; save it as UTF-8",
                printable(path.string()));
  return bytes;
}

void for_each_line(std::string_view text, const std::function<void(std::string_view, size_t)>& visit) {
  for (size_t number = 1; !text.empty(); ++number) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    visit(text.substr(0, end), number);
    text.remove_prefix(end);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  }
}

}  // namespace quern
