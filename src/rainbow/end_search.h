// Finds the chains that have any of many ends, in tables that stay on the disk.
#pragma once

#include <atomic>

#include "rainbow/table_file.h"

namespace quern::rainbow {

using TableFiles = std::vector<std::shared_ptr<const TableFile>>;

class EndSearch {
 public:
  struct Match {
    u64 start;
    u32 wanted;  // which of the ends it has
  };

  EndSearch(TableFiles tables, std::span<const u64> ends);

  bool is_over() const { return ranges_.empty(); }
  // Goes on until it has about this many, or is over.
  std::vector<Match> next(size_t enough);

 private:
  struct Wanted {
    u64 end;
    u32 number;
  };
  // Records that are yet to be read, and what may be among them.
  struct Range {
    const TableFile* table;
    u64 begin, end;
    u64 lowest, highest;
    std::span<const Wanted> wanted;
    u32 misses = 0;
  };
  struct Share;

  void read_block(Share& share, std::atomic<std::ptrdiff_t>& room) const;
  std::span<const Wanted> with_end(u64 end) const;

  TableFiles tables_;
  std::vector<Wanted> wanted_;  // by end
  Words directory_;             // where the ends with each value of the top bits begin
  int shift_;
  std::vector<Range> ranges_;
};

}  // namespace quern::rainbow
