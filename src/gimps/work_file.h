// A work file, which other programs and people change too. Whoever changes it must hold its lock.
#pragma once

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

  std::vector<Entry>& entries() { return entries_; }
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
  Path path_;
  std::vector<Entry> entries_;
  bool has_changed_ = false;
};

}  // namespace quern::gimps
