// Results go to standard output, and everything else to standard error.
#pragma once

#include <ctime>
#include <string>
#include <string_view>

#include "base/json.h"
#include "base/line_writer.h"

namespace quern::cli {

// Keeps a file that we open from taking the place of a stream that is closed, and a failed write from ending the
// process before it can save.
void guard_standard_streams();

bool results_go_to_a_terminal();
bool results_go_to_a_file();

inline Json event(std::string_view name) { return Json().text("event", name); }
// With `text` for people, and `hex` for the exact bytes.
Json text_event(std::string_view name, std::string_view text, std::string_view bytes);

// Lines are buffered until `flush_results`. These throw an OutputError if they cannot write.
void print(std::string_view line);
inline void print(const Json& object) { print(object.str()); }
void flush_results();
// Before anything is deleted from which the results could be had again.
void commit_results();
// Whether any of these has failed.
bool results_were_lost();

// Such as "2026-12-25 11:00:00".
std::string local_time(std::time_t time);

// While one of these lasts, what is told starts with the date and the time of day.
struct TimesOfDay {
  TimesOfDay();
  TimesOfDay(const TimesOfDay&) = delete;
  ~TimesOfDay();
};

void tell(std::string_view line);
inline void warn(const std::string& warning) { tell("quern: warning: " + warning); }

// On a terminal, a line that the next one replaces.
bool has_live_line();
void show_live_line(std::string_view line);

}  // namespace quern::cli
