// Results go to standard output, and everything else to standard error.
#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "base/json.h"

namespace quern::cli {

// The reader of standard output has gone, as `head` does when it has enough.
class ReaderGone : public Error {
 public:
  using Error::Error;
};

inline Json event(std::string_view name) { return Json().text("event", name); }
// With `text` for people, and `hex` for the exact bytes.
Json text_event(std::string_view name, std::string_view text, std::string_view bytes);

// Lines are buffered until `flush_results`. Both throw if they cannot write.
void print(std::string_view line);
inline void print(const Json& object) { print(object.str()); }
void flush_results();

void tell(std::string_view line);
inline void warn(const std::string& warning) { tell("quern: warning: " + warning); }

// On a terminal, a line that the next one replaces.
bool has_live_line();
void show_live_line(std::string_view line);

}  // namespace quern::cli
