#include "cli/keyboard.h"

#include <poll.h>
#include <unistd.h>

namespace quern::cli {

bool Keyboard::is_available() { return tcgetpgrp(STDIN_FILENO) == getpgrp(); }

Keyboard::~Keyboard() {
  if (as_found_ && is_available()) tcsetattr(STDIN_FILENO, TCSANOW, &*as_found_);
}

v1::Control Keyboard::next_key() {
  termios mode{};
  if (!is_available() || tcgetattr(STDIN_FILENO, &mode) != 0) return v1::Control::none;
  // Checked each time, because the shell resets the terminal after Ctrl-Z.
  if ((mode.c_lflag & ICANON) != 0) {
    as_found_ = mode;
    mode.c_lflag &= ~tcflag_t(ICANON | ECHO);
    tcsetattr(STDIN_FILENO, TCSANOW, &mode);
  }
  pollfd input{STDIN_FILENO, POLLIN, 0};
  unsigned char key = 0;
  if (poll(&input, 1, 0) != 1 || read(STDIN_FILENO, &key, 1) != 1) return v1::Control::none;
  switch (std::tolower(key)) {
    case 's': return v1::Control::report;
    case 'p': return v1::Control::pause;
    case 'r': return v1::Control::resume;
    case 'q': return v1::Control::stop;
    default: return v1::Control::none;
  }
}

}  // namespace quern::cli
