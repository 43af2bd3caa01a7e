// A text file as people save it, read piece by piece: unpacked, decoded, and with an archive's files one after another.
#pragma once

#include <memory>

#include "base/files.h"
#include "base/text_decoder.h"

namespace quern {

class TextStream {
 public:
  explicit TextStream(const Path& path, Edition edition = Edition::current, bool checks_gzip = true);

  // Whole lines, or nothing at the end. From a file, that is all the lines within the next `size` bytes; from a
  // pipe that falls silent, it may be fewer. A longer line comes alone, cut to that size and without an ending.
  Bytes next_lines(size_t size);

  // How the file was saved, once some of it has been read.
  bool is_archive() const { return unpacker_.is_archive(); }
  bool is_plain_utf8() const;
  // The bytes of a file that is saved like this one, which is no archive, and holds `text`.
  Bytes saved_alike(Bytes text) const;

 private:
  Bytes next_text();
  bool fill();
  size_t end_of_line(std::string_view text) const;

  File file_;
  Edition edition_;
  Unpacker unpacker_;
  std::unique_ptr<TextDecoder> decoder_;
  Bytes unread_;
  bool is_in_file_ = false, is_in_line_ = false, needs_line_break_ = false, is_in_long_line_ = false, is_over_ = false;
};

}  // namespace quern
