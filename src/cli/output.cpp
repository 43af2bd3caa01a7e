#include "cli/output.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <system_error>

#include "support/files.h"
#include "support/text.h"

namespace quern::cli {
namespace {

std::atomic<bool> live_line_is_shown = false;

void write_error_stream(std::string_view text) { static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr)); }

void clear_live_line() {
  if (live_line_is_shown && live_line_is_shown.exchange(false)) write_error_stream("\r\033[K");
}

[[noreturn]] void fail_to_write() {
  if (errno == EPIPE) throw ReaderGone("standard output was closed");
  throw Error("cannot write results: {}", std::generic_category().message(errno));
}

}  // namespace

Json& Json::add(std::string_view key, std::string_view json) {
  members_.append(members_.empty() ? "\"" : ",\"").append(key).append("\":").append(json);
  return *this;
}

// Printable text is UTF-8 without control characters, so only two characters need escaping.
Json& Json::text(std::string_view key, std::string_view bytes) {
  std::string quoted = "\"";
  for (const char c : printable(bytes)) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return add(key, quoted + '"');
}

Json& Json::count(std::string_view key, const Big& value) { return text(key, value.get_str()); }
Json& Json::integer(std::string_view key, u64 value) { return add(key, std::to_string(value)); }
Json& Json::flag(std::string_view key, bool value) { return add(key, value ? "true" : "false"); }

Json& Json::number(std::string_view key, double value) {
  return add(key, std::isfinite(value) ? fmt::format("{:.9g}", value) : "null");
}

Json& Json::list(std::string_view key, const std::vector<Json>& objects) {
  std::string items;
  for (const Json& object : objects) items += (items.empty() ? "" : ",") + object.str();
  return add(key, "[" + items + "]");
}

Json& Json::counts(std::string_view key, const std::vector<Big>& values) {
  std::string items;
  for (const Big& value : values) items += fmt::format("{}\"{}\"", items.empty() ? "" : ",", value.get_str());
  return add(key, "[" + items + "]");
}

Json& Json::members_of(const Json& other) {
  members_.append(members_.empty() || other.members_.empty() ? "" : ",").append(other.members_);
  return *this;
}

// The lock keeps the lines of two threads apart.
void print(std::string_view line) {
  clear_live_line();
  flockfile(stdout);
  const bool is_written =
      fwrite_unlocked(line.data(), 1, line.size(), stdout) == line.size() && putc_unlocked('\n', stdout) != EOF;
  funlockfile(stdout);
  if (!is_written) fail_to_write();
}

void flush_results() {
  if (std::fflush(stdout) != 0) fail_to_write();
}

void tell(std::string_view line) {
  clear_live_line();
  write_error_stream(std::string(line) + '\n');
}

bool has_live_line() { return isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb"; }

void show_live_line(std::string_view line) {
  winsize window{};
  const size_t width = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1 ? window.ws_col : 80;
  write_error_stream(fmt::format("\r{}\033[K", line.substr(0, width - 1)));
  live_line_is_shown = true;
}

}  // namespace quern::cli
