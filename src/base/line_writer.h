// Writes lines to a file, pipe or terminal, so that no failure and no stop leaves half of one.
#pragma once

#include <functional>

#include "base/error.h"
#include "base/types.h"

namespace quern {

// Results could not be written. The job that made them is not to blame.
class OutputError : public Error {
 public:
  using Error::Error;
};

// The reader has gone, as `head` does when it has enough, or it held us up when we were asked to stop.
class OutputClosed : public OutputError {
 public:
  using OutputError::OutputError;
};

class LineWriter {
 public:
  LineWriter(int descriptor, std::string name, std::function<bool()> is_stopped);

  bool is_regular_file() const { return is_regular_; }
  // Throws an OutputError.
  void write(std::string_view lines);
  // Makes sure, as far as can be, that what was written has arrived: on the disk, or with a pipe's reader.
  void sync();

 private:
  size_t unread() const;
  void wait_for_room(size_t bytes);
  [[noreturn]] void fail(int error) const;

  int descriptor_;
  std::string name_;
  std::function<bool()> is_stopped_;
  bool is_regular_, is_pipe_;
  double waited_since_stop_ = 0;
};

}  // namespace quern
