// The files inside a compressed file or an archive, by libarchive. Anything else is one file, as it is.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <vector>

#include "base/types.h"

struct archive;

namespace quern {

// How files are read. A checkpoint counts candidates, so one that the first release saved needs the files read as they
// were then: only gzip is unpacked, any CR ends a line, and an empty line is no word.
enum class Edition { first, current };

constexpr int max_archive_depth = 4;

class Unpacker {
 public:
  using Source = std::function<Bytes()>;  // empty only at the end

  // `checks_gzip` doubles the time that gzip takes. It can be left off for a file that has been read before.
  Unpacker(Source source, std::string name, Edition edition, bool checks_gzip, int depth = 1);
  Unpacker(const Unpacker&) = delete;
  Unpacker& operator=(const Unpacker&) = delete;
  ~Unpacker();

  // Goes on to the next file, if there is one.
  bool next_file();
  // Empty only at the end of that file. Its first piece has a whole line or 512 bytes, if the file has.
  Bytes read();
  const std::string& file_name() const { return member_ ? member_->file_name() : name_; }

  bool is_archive() const;
  // libarchive's codes, innermost first.
  std::vector<int> compressions() const;

 private:
  class GzipCheck;

  void open();
  Bytes pull();
  Bytes read_unpacked();
  void check(bool is_good) const;

  Source source_;
  std::string name_;
  Edition edition_;
  bool checks_gzip_, has_started_ = false;
  int depth_;
  Bytes start_, lent_;
  std::exception_ptr failure_;
  std::unique_ptr<GzipCheck> gzip_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::unique_ptr<Unpacker> member_;
};

Bytes compressed(std::string_view bytes, const std::vector<int>& compressions);

}  // namespace quern
