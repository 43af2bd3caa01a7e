// The actions of `quern table`. Their operands do not include the action's name.
#pragma once

#include "cli/options.h"
#include "cli/output.h"
#include "rainbow/sorter.h"

namespace quern::cli {

int make_table(const Options& options);
int find_in_tables(const Options& options);
int check_tables(const Options& options);
int sort_tables(const Options& options);

rainbow::TableLexicon table_lexicon(const Options& options);
// The files that an operand stands for. Throws if there are none.
std::vector<Path> table_paths(const Path& operand);
// For the host's sorting.
u64 table_sort_memory(const Options& options);
void print_table(const rainbow::SortedTable& table, const Options& options);

// The CPU, if it would be done before a GPU has started; otherwise as the options say.
std::string table_devices(const Options& options, const rainbow::Keyspace& keyspace, double steps);

}  // namespace quern::cli
