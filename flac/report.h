// What the user sees, on standard error.
#pragma once

#include <chrono>

#include "flac/encoder.h"

namespace quern_flac {

// One line, in which no name or tag can steer the terminal.
void print_line(std::string_view text);

// The progress of one file, which is shown on a terminal only, and its result.
class Report {
 public:
  Report(std::string name, const Input& input, bool is_silent);
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;
  ~Report() { clear(); }

  void show(const Totals& totals);
  void finish(const Totals& totals);

 private:
  using Clock = std::chrono::steady_clock;

  std::string figures(const Totals& totals) const;
  void clear();

  std::string name_;
  const Input& input_;
  bool is_silent_, is_shown_ = false;
  Clock::time_point start_ = Clock::now(), last_shown_{};
};

}  // namespace quern_flac
