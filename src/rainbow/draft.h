// A table that is being made: the end of each chain, at that chain's place, in a file beside where the table will
// be. That file alone says which chains are done, so it may be moved, and no crash can make it claim too much.
#pragma once

#include "rainbow/sorter.h"
#include "runner/interval_set.h"

namespace quern::rainbow {

class TableDraft {
 public:
  // Goes on with the draft that is there, unless `fresh`. Only that also allows a finished table to be replaced.
  TableDraft(TableSpec spec, Path folder, bool perfect, bool fresh);
  TableDraft(const TableDraft&) = delete;
  TableDraft& operator=(const TableDraft&) = delete;
  // Leaves no file if it made one and stored nothing.
  ~TableDraft();

  const Path& path() const { return path_; }
  runner::IntervalSet stored_chains() const;
  void store(u64 first, std::span<const u64> ends);
  // Writes the table. Returns nothing if it was stopped. Until the draft is removed, a later run may write it again.
  std::optional<SortedTable> finish(u64 memory, const std::function<bool()>& is_stopped);
  void remove();

 private:
  void open(bool fresh);
  void refuse_to_replace() const;
  void read(u64 first, std::span<u64> entries) const;

  TableSpec spec_;
  Path folder_, path_;
  bool perfect_, replaces_, is_empty_ = false;
  std::unique_ptr<File> file_;
};

// Where a part's chains start. Throws if they would leave the keyspace.
u64 first_start(const TableSpec& spec);

// While it is being made.
constexpr u64 disk_bytes_a_chain = 8 + sizeof(Chain);

}  // namespace quern::rainbow
