// What the functions of quern/table.h share.
#pragma once

#include "api/public_run.h"
#include "rainbow/sorter.h"

namespace quern::detail {

rainbow::TableLexicon lexicon_of(const v1::TableFiles& files);
// The files that a path stands for. Throws if there are none.
std::vector<Path> table_paths(const Path& path);
// For the host's sorting.
u64 sort_memory(const v1::RunOptions& options);
// The CPU, if it would be done before a GPU has started; otherwise those that were asked for.
std::string table_devices(const std::string& asked, const v1::RunOptions& options, const rainbow::Keyspace& keyspace,
                          double steps);

}  // namespace quern::detail
