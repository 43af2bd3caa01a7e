// What `guess` and `find --known` share: reading targets and known names, and printing ranked hits.
#pragma once

#include "cli/options.h"
#include "cli/output.h"
#include "guess/ranking.h"

namespace quern::cli {

struct Problem {
  std::shared_ptr<const Targets> targets;
  StringList names;  // those of --known, and of the targets' file's own rows
};

// The first operand is one target, or a file of them. With `has_names`, its rows that have a name are no targets.
Problem read_problem(const Options& options, bool has_names);

bool names_a_file(const std::string& operand);

struct Standing {
  size_t index;  // among its target's hits
  double chance;
};

Json hit_event(const Targets& targets, const Hit& hit, std::optional<Standing> standing);

}  // namespace quern::cli
