#include "cli/output.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/files.h"
#include "base/text.h"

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

// The lock keeps the lines of two threads apart.
void print(std::string_view line) {
  clear_live_line();
  flockfile(stdout);
  const bool is_written =
      fwrite_unlocked(line.data(), 1, line.size(), stdout) == line.size() && putc_unlocked('\n', stdout) != EOF;
  funlockfile(stdout);
  if (!is_written) fail_to_write();
}

Json text_event(std::string_view name, std::string_view text, std::string_view bytes) {
  return event(name).text("text", text).text("hex", to_hex(bytes));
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
