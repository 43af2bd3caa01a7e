// Signals and keys.
#pragma once

#include <termios.h>

#include <optional>

#include "runner/progress.h"

namespace quern::cli {

// From now on SIGINT, SIGTERM and SIGHUP only make `stop_was_signalled` true. Under nohup, SIGHUP stays
// ignored.
void catch_stop_signals();
bool stop_was_signalled();

// Reads s, p, r and q as they are typed, whenever standard input is a terminal and we are in its foreground.
class Keyboard {
 public:
  Keyboard() = default;
  Keyboard(const Keyboard&) = delete;
  Keyboard& operator=(const Keyboard&) = delete;
  ~Keyboard() { release(); }

  static bool is_available();
  runner::Command next_command();
  // Leaves the terminal as it was found.
  void release();

 private:
  std::optional<termios> as_found_;
};

}  // namespace quern::cli
