// A folder of GIMPS work, shared with AutoPrimeNet and with other devices and processes.
//
// A result first goes into a journal entry, with all that is to follow from it. Each of those steps does no harm if it
// is taken twice, and the journal entry is deleted last. So a result is written exactly once, wherever a crash falls.
#pragma once

#include <map>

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
  // Throws an Error if there is none of those.
  void require_work() const;
  bool has_lines() const;
  // All but comments, each with the name of its file, in the order in which they would be taken. It takes no lock.
  std::vector<std::pair<std::string, WorkFile::Entry>> lines() const;

  // First finishes what a crash has left. Prefers worktodo-N.txt for this N, and then Cert lines. Passes over a
  // line whose input has not come.
  std::optional<Assignment> take(u32 worker);
  // Reads the line again, since it may have been given an id.
  void refresh(Assignment& assignment) const;
  void refuse(const Assignment& assignment, const std::string& reason);
  // After the first the result is safe. The second may wait for locks.
  void record(const Assignment& assignment, const JournalEntry& entry) const;
  void deliver(const Assignment& assignment) { deliver(assignment.line.number.exponent, false); }

 private:
  // A work file as it is now. No other thread of ours uses one meanwhile.
  struct OpenFile {
    WorkFile* operator->() const { return &file; }

    std::unique_lock<std::mutex> lock;
    WorkFile& file;
  };

  OpenFile open(const std::string& file) const;
  std::vector<std::string> work_files() const;
  std::vector<Path> additions_to(const std::string& file) const;
  void add(const Path& addition, const std::string& file);
  std::optional<Assignment> take_from(const std::string& file);
  std::shared_ptr<File> claim(u32 exponent) const;
  Path journal_path(u32 exponent) const { return own_ / fmt::format("{}.receipt", exponent); }
  void recover();
  void deliver(u32 exponent, bool is_again);
  void append_result(const std::string& file, const std::string& line, bool is_again);

  Path path_, own_;
  WorkHooks hooks_;
  WorkLocks locks_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, WorkFile> files_;
  std::set<std::string> awaited_;  // files that a note has named
};

}  // namespace quern::gimps
