// A file of results, which only grows: the potfile, the file of -o, GIMPS's results.
#pragma once

#include "base/files.h"
#include "base/line_writer.h"

namespace quern {

class LineFile {
 public:
  // `permissions` are for a new file. `is_stopped` ends a wait for another process's lock, or for a pipe's reader.
  LineFile(const Path& path, unsigned permissions, const std::function<bool()>& is_stopped);

  bool is_regular() const { return writer_.is_regular_file(); }
  // Whole lines, under the kind of lock that hashcat takes. They are on the disk when this returns.
  // Throws an OutputError.
  void append(std::string_view lines);

 private:
  void set_lock(short type);
  std::string mend_end(std::string_view lines);

  Path path_;
  std::function<bool()> is_stopped_;
  File file_;
  LineWriter writer_;
};

}  // namespace quern
