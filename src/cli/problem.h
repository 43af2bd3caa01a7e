// The targets and the known names that a command line gives.
#pragma once

#include "cli/options.h"
#include "targets/find_hit.h"
#include "targets/problem.h"

namespace quern::cli {

// The first operand is one target, or a file of them. With `has_names`, its rows that have a name are no targets.
targets::Problem read_problem(const Options& options, bool has_names);

// Likewise, for a table's hash: each digest must be whole and have no seed.
targets::Problem read_whole_targets(const Options& options, const hash::Expression& hash);

std::vector<targets::FindHit> hits_in_potfile(const std::optional<Path>& potfile, const targets::Targets& targets);

bool names_a_file(const std::string& operand);
// Standard input, or another file that can be read only once.
bool names_a_pipe(const std::string& operand);

}  // namespace quern::cli
