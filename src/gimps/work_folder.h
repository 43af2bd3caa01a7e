// A folder of GIMPS work, shared with AutoPrimeNet and with other devices and processes.
//
// A result first goes into a journal entry, with all that is to follow from it. Each of those steps does no harm if it
// is taken twice, and the journal entry is deleted last. So a result is written exactly once, wherever a crash falls.
#pragma once

#include "gimps/work_file.h"
#include "gimps/work_lock.h"

namespace quern::gimps {

// A line that is ours: while this lasts, nobody else takes its exponent.
struct Assignment {
  std::string file;  // its name
  WorkLine line;
  std::shared_ptr<File> claim;

  bool is_for_prpll() const { return file != "worktodo.txt"; }
};

struct JournalEntry {
  std::string result{};                        // its line
  bool goes_on = false;                        // to a test, after P-1
  std::string proof{};                         // the name that a draft in proof/ is to get
  std::vector<std::string> files_to_delete{};  // names in the folder
};

// Any thread may use it.
class WorkFolder {
 public:
  WorkFolder(Path path, WorkHooks hooks);

  const Path& path() const { return path_; }
  // Whether there is a work file, something to put in one, or a journal entry.
  bool exists() const;
  bool has_lines() const;

  // First finishes what a crash has left. Prefers worktodo-N.txt for this N, and then Cert lines.
  std::optional<Assignment> take(u32 worker);
  // Reads the line again, since it may have been given an id.
  void refresh(Assignment& assignment) const;
  void refuse(const Assignment& assignment, const std::string& reason);
  // After the first the result is safe. The second may wait for locks.
  void record(const Assignment& assignment, const JournalEntry& entry) const;
  void deliver(const Assignment& assignment) { deliver(assignment.line.number.exponent, false); }

 private:
  std::vector<std::string> work_files() const;
  std::vector<Path> additions_to(const std::string& file) const;
  void add(const Path& addition, const Path& file);
  std::optional<Assignment> take_from(const std::string& file);
  std::shared_ptr<File> claim(u32 exponent) const;
  Path journal_path(u32 exponent) const { return own_ / fmt::format("{}.receipt", exponent); }
  void recover();
  void deliver(u32 exponent, bool is_again);
  void append_result(const std::string& file, const std::string& line, bool is_again);

  Path path_, own_;
  WorkHooks hooks_;
  WorkLocks locks_;
};

}  // namespace quern::gimps
