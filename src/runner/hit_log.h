#pragma once

#include <functional>

#include "base/files.h"
#include "runner/checkpoint.h"

namespace quern::runner {

// The candidates of a job's hits, appended to one file so that checkpoints stay small.
class HitLog {
 public:
  explicit HitLog(Path path) : path_(std::move(path)) {}

  // Whether the file starts with what the mark says.
  bool holds(const LogMark& mark) const;
  // Goes on from a mark, after visiting the candidates before it.
  void replay(const LogMark& mark, const std::function<void(const Bytes&)>& visit);

  void append(std::string_view candidate);
  // Makes all that was appended durable.
  LogMark commit();

 private:
  void write_pending(bool sync);

  Path path_;
  LogMark written_;
  Bytes pending_;
  size_t write_from_ = 1 << 20;
  bool has_gap_ = false;
};

}  // namespace quern::runner
