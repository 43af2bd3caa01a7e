// Results go to standard output, and everything else to standard error.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/big.h"
#include "support/error.h"

namespace quern::cli {

class Json {
 public:
  Json& text(std::string_view key, std::string_view bytes);  // made printable first
  Json& count(std::string_view key, const Big& value);       // as a string: it may be too large for a reader's numbers
  Json& integer(std::string_view key, u64 value);
  Json& number(std::string_view key, double value);
  Json& flag(std::string_view key, bool value);
  Json& object(std::string_view key, const Json& value) { return add(key, value.str()); }
  Json& list(std::string_view key, const std::vector<Json>& objects);
  Json& counts(std::string_view key, const std::vector<Big>& values);
  Json& members_of(const Json& other);

  std::string str() const { return "{" + members_ + "}"; }

 private:
  Json& add(std::string_view key, std::string_view json);

  std::string members_;
};

inline Json event(std::string_view name) { return Json().text("event", name); }

// The reader of standard output has gone, as `head` does when it has enough.
class ReaderGone : public Error {
 public:
  using Error::Error;
};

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
