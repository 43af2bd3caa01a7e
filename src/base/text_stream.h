// A text file as people save it, read piece by piece: gzipped, with a byte order mark, or as UTF-16 or UTF-32.
#pragma once

#include <memory>

#include "base/files.h"

namespace quern {

[[noreturn]] void refuse_zero_bytes(const std::string& name);

class TextStream {
 public:
  explicit TextStream(const Path& path);
  ~TextStream();

  // Whole lines, or nothing at the end. From a file, that is all the lines within the next `size` bytes; from a
  // pipe that falls silent, it may be fewer. A longer line is cut to that size.
  Bytes next_lines(size_t size);

 private:
  class Inflater;
  class Converter;

  Bytes next_bytes();
  Bytes next_text();
  bool fill();

  std::string name_;
  File file_;
  std::unique_ptr<Inflater> inflater_;
  std::unique_ptr<Converter> converter_;
  Bytes unread_;
  bool has_started_ = false, is_in_long_line_ = false;
};

}  // namespace quern
