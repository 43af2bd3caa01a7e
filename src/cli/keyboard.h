#pragma once

#include <termios.h>

#include <optional>

#include "quern/run.h"

namespace quern::cli {

// Reads s, p, r and q as they are typed, whenever standard input is a terminal and we are in its foreground.
class Keyboard {
 public:
  Keyboard() = default;
  Keyboard(const Keyboard&) = delete;
  Keyboard& operator=(const Keyboard&) = delete;
  // Leaves the terminal as it was found.
  ~Keyboard();

  static bool is_available();
  v1::Control next_key();

 private:
  std::optional<termios> as_found_;
};

}  // namespace quern::cli
