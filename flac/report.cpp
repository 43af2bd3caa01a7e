#include "flac/report.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "flac/error.h"

namespace quern_flac {
namespace {

std::string without_controls(std::string_view text) {
  std::string safe;
  for (size_t i = 0; i < text.size(); ++i) {
    const u8 byte = u8(text[i]);
    const bool is_c1 = byte >= 0x80 && byte < 0xa0 && (i == 0 || u8(text[i - 1]) < 0x80 || u8(text[i - 1]) == 0xc2);
    safe += byte < ' ' || byte == 0x7f || is_c1 ? fmt::format("\\x{:02x}", byte) : std::string(1, text[i]);
  }
  return safe;
}

}  // namespace

void print_line(std::string_view text) { std::fputs((without_controls(text) + '\n').c_str(), stderr); }

Report::Report(std::string name, const Input& input, bool is_silent)
    : name_(std::move(name)), input_(input), is_silent_(is_silent) {}

void Report::show(const Totals& totals) {
  if (is_silent_ || Clock::now() - last_shown_ < std::chrono::milliseconds(100) || isatty(STDERR_FILENO) == 0) return;
  const u64 seconds = totals.samples / input_.format.rate;
  const std::string place = input_.length
                                ? fmt::format("{}%", 100 * totals.samples / *input_.length)
                                : fmt::format("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  std::string line = fmt::format("{}: {}, {}", without_controls(name_), place, figures(totals));
  // A line that wraps could not be drawn over.
  if (winsize size{}; ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 && line.size() >= size.ws_col)
    line.erase(0, line.size() + 1 - size.ws_col);
  std::fputs(('\r' + line + "\033[K").c_str(), stderr);
  last_shown_ = Clock::now();
  is_shown_ = true;
}

void Report::finish(const Totals& totals) {
  clear();
  if (!is_silent_) print_line(fmt::format("{}: {} bytes, {}", name_, totals.bytes, figures(totals)));
}

std::string Report::figures(const Totals& totals) const {
  if (totals.samples == 0) return "no audio";
  const Format& format = input_.format;
  const u64 plain_bytes = totals.samples * format.channels * ((format.bits + 7) / 8);
  const double speed =
      double(totals.samples) / format.rate / std::chrono::duration<double>(Clock::now() - start_).count();
  return fmt::format("ratio {:.3f}, {:.{}f} times real time", double(totals.bytes) / double(plain_bytes), speed,
                     speed < 10 ? 1 : 0);
}

void Report::clear() {
  if (std::exchange(is_shown_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace quern_flac
