#include "cli/controls.h"

#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include "base/signals.h"

namespace quern::cli {

void catch_stop_signals() { [[maybe_unused]] static const StopSignals* const until_the_end = new StopSignals; }

bool stop_was_signalled() { return StopSignals::came(); }

bool Keyboard::is_available() { return tcgetpgrp(STDIN_FILENO) == getpgrp(); }

void Keyboard::release() {
  if (as_found_ && is_available()) tcsetattr(STDIN_FILENO, TCSANOW, &*as_found_);
  as_found_.reset();
}

runner::Command Keyboard::next_command() {
  termios mode{};
  if (!is_available() || tcgetattr(STDIN_FILENO, &mode) != 0) return runner::Command::none;
  // Checked each time, because the shell resets the terminal after Ctrl-Z.
  if ((mode.c_lflag & ICANON) != 0) {
    as_found_ = mode;
    mode.c_lflag &= ~tcflag_t(ICANON | ECHO);
    tcsetattr(STDIN_FILENO, TCSANOW, &mode);
  }
  pollfd input{STDIN_FILENO, POLLIN, 0};
  char key = 0;
  if (poll(&input, 1, 0) != 1 || read(STDIN_FILENO, &key, 1) != 1) return runner::Command::none;
  switch (std::tolower(u8(key))) {
    case 's': return runner::Command::show_status;
    case 'p': return runner::Command::pause;
    case 'r': return runner::Command::resume;
    case 'q': return runner::Command::quit;
    default: return runner::Command::none;
  }
}

}  // namespace quern::cli
