// Sorts any number of chains in little memory, with no room on disk but the sorted file's.
#pragma once

#include <functional>

#include "rainbow/table_file.h"

namespace quern::rainbow {

struct SortOptions {
  bool perfect = false;  // keep only the lowest start of each end
  bool replaces = false;
  u64 memory = u64(512) << 20;
  std::function<bool()> is_stopped = [] { return false; };
};

struct SortedTable {
  Path path;
  TableSpec spec;
};

using ReadChains = std::function<void(u64 first, std::span<Chain> chains)>;

// Orders chains by end and then by start, into a table that gets its name only once it is whole. If that is the table
// they came from, `original`, it takes its place. Returns nothing if it was stopped.
std::optional<SortedTable> write_sorted(TableSpec spec, const ReadChains& read, const Path& folder,
                                        const SortOptions& options, const std::optional<Path>& original = {});

// In place; or as a new .rt file beside it, if it is compact or loses chains by becoming perfect.
std::optional<SortedTable> sort_table(const TableFile& table, const SortOptions& options);

}  // namespace quern::rainbow
