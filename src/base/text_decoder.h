// Turns the bytes of one text file, as people save and join them, into UTF-8 whose lines end in LF or CR LF.
#pragma once

#include <memory>
#include <optional>

#include "base/unpacker.h"

namespace quern {

[[noreturn]] void refuse_zero_bytes(const std::string& name);

class TextDecoder {
 public:
  TextDecoder(std::string name, Edition edition);
  ~TextDecoder();

  // No bytes mean the end. Part of a line is held back until the rest comes.
  Bytes decode(Bytes bytes);
  // The way back: a whole text, in the encoding and with the byte order mark and line endings that were found.
  Bytes encode(Bytes text) const;
  // Null unless it is UTF-16 or UTF-32.
  const char* wide_encoding() const { return encoding_; }

 private:
  class Converter;

  void end_lines_in_lf(size_t from);
  size_t end_of_whole_lines() const;
  Bytes mended(std::string_view text);

  std::string name_;
  Edition edition_;
  const char* encoding_ = nullptr;
  std::unique_ptr<Converter> converter_;
  Bytes held_;
  std::optional<bool> ends_lines_in_cr_;
  bool has_started_ = false, has_mark_ = false, is_known_as_text_ = false, is_after_cr_ = false, is_in_utf16_ = false;
  u64 dropped_zeros_ = 0;
};

}  // namespace quern
