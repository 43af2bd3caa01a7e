#include "cli/output.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <utility>

#include "base/files.h"
#include "base/signals.h"
#include "base/text.h"

namespace quern::cli {
namespace {

struct Stream {
  Stream(int descriptor, const char* name) : writer(descriptor, name, StopSignals::came) {}

  LineWriter writer;
  std::mutex mutex;
  Bytes pending;
  std::exception_ptr failure;  // after which nothing more is written, so that the output has no gap
};

Stream& results() {
  static Stream stream(STDOUT_FILENO, "standard output");
  return stream;
}

void write_pending(Stream& stream) {
  try {
    if (!stream.failure) stream.writer.write(stream.pending);
  } catch (const OutputError&) {
    stream.failure = std::current_exception();
  }
  stream.pending.clear();
  if (stream.failure) std::rethrow_exception(stream.failure);
}

std::atomic<bool> live_line_is_shown = false, tells_the_time = false;

void write_error_stream(std::string_view text) {
  static Stream stream(STDERR_FILENO, "standard error");
  const std::lock_guard lock(stream.mutex);
  try {
    stream.writer.write(text);
  } catch (const OutputError&) {
    // There is nobody left to tell.
  }
}

void clear_live_line() {
  if (live_line_is_shown && live_line_is_shown.exchange(false)) write_error_stream("\r\033[K");
}

}  // namespace

void guard_standard_streams() {
  // Opened the wrong way round, so that using one still fails.
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  for (const int number : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(number, SIG_IGN));
}

bool results_go_to_a_terminal() {
  static const bool is_terminal = isatty(STDOUT_FILENO) != 0;
  return is_terminal;
}

bool results_go_to_a_file() { return results().writer.is_regular_file(); }

Json text_event(std::string_view name, std::string_view text, std::string_view bytes) {
  return event(name).text("text", text).text("hex", to_hex(bytes));
}

void print(std::string_view line) {
  clear_live_line();
  Stream& stream = results();
  const std::lock_guard lock(stream.mutex);
  (results_go_to_a_terminal() ? stream.pending.append(for_a_terminal(line)) : stream.pending.append(line)) += '\n';
  if (stream.pending.size() >= 65536 || results_go_to_a_terminal()) write_pending(stream);
}

void flush_results() {
  const std::lock_guard lock(results().mutex);
  write_pending(results());
}

void commit_results() {
  flush_results();
  try {
    results().writer.sync();
  } catch (const OutputError&) {
    results().failure = std::current_exception();
    throw;
  }
}

bool results_were_lost() { return results().failure != nullptr; }

std::string local_time(std::time_t time) { return fmt::format("{:%Y-%m-%d %H:%M:%S}", fmt::localtime(time)); }

TimesOfDay::TimesOfDay() { tells_the_time = true; }
TimesOfDay::~TimesOfDay() { tells_the_time = false; }

void tell(std::string_view line) {
  clear_live_line();
  write_error_stream((tells_the_time ? local_time(std::time(nullptr)) + ' ' : "") + for_a_terminal(line) + '\n');
}

bool has_live_line() { return isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb"; }

void show_live_line(std::string_view line) {
  winsize window{};
  const size_t width = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1 ? window.ws_col : 80;
  write_error_stream(fmt::format("\r{}\033[K", for_a_terminal(line.substr(0, width - 1))));
  live_line_is_shown = true;
}

}  // namespace quern::cli
