// Reads what a search is for: its targets, and any names that are known.
#pragma once

#include "cli/options.h"
#include "targets/targets.h"

namespace quern::cli {

struct Problem {
  std::shared_ptr<const targets::Targets> targets;
  StringList names;  // those of --known, and of the targets' file's own rows
};

// The first operand is one target, or a file of them. With `has_names`, its rows that have a name are no targets.
Problem read_problem(const Options& options, bool has_names);

// Likewise, for a table's hash: each digest must be whole and have no seed.
std::shared_ptr<const targets::Targets> read_whole_targets(const Options& options, const hash::Expression& hash);

bool names_a_file(const std::string& operand);
// Standard input, or another file that can be read only once.
bool names_a_pipe(const std::string& operand);

}  // namespace quern::cli
