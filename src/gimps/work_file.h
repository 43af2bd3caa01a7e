// A work file, which other programs and people change too. Whoever changes it must hold its lock.
#pragma once

#include <deque>

#include "base/lines.h"
#include "gimps/work_line.h"

namespace quern::gimps {

class WorkFile {
 public:
  struct Entry {
    std::string text, ending;
    std::optional<WorkLine> work{};
    std::optional<std::string> problem{};
  };

  // Reads it, if it exists.
  explicit WorkFile(Path path);
  // Parses only the lines that are new, so that a long file costs little more a line than a short one.
  void read_again();

  std::deque<Entry>& entries() { return entries_; }
  bool has_only_comments() const;
  // A line that asks for the same, and if possible has the same id. It may have any id if `any_id`, or if ours has
  // none.
  Entry* find(const WorkLine& line, bool any_id);

  void replace(Entry& entry, const std::string& text);
  void remove(Entry& entry);
  void comment_out(Entry& entry, const std::string& reason, const Warn& warn);
  // Leaves out lines that it has already, so that adding again after a crash does no harm.
  void append(const WorkFile& other);
  // If it has changed.
  void save();

 private:
  std::deque<Entry>::iterator place_of(const Entry& entry);

  Path path_;
  std::string text_;  // as it was last read or saved
  std::deque<Entry> entries_;
  bool has_changed_ = false;
};

}  // namespace quern::gimps
