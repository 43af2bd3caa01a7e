// Reads what a search is for: its targets, and any names that are known.
#pragma once

#include "targets/targets.h"

namespace quern::targets {

struct ProblemRequest {
  hash::Expression hash;
  TargetSyntax syntax{};
  std::optional<std::string> digest_mask{};  // in hex
  std::vector<std::string> lines{};          // each is one target, and a bad one is thrown as a BadTarget
  std::vector<Path> files{};                 // of targets; a bad line is skipped with a warning
  std::vector<Path> known{};                 // files of names
  bool has_names = false;                    // a row of `files` that has a name is a known name, and no target
  bool only_whole = false;                   // for a table: each digest must be whole and have no seed
};

struct Problem {
  std::shared_ptr<const Targets> targets;  // if they are all of one fast hash, their hash is that
  StringList names{};                      // those of `known`, and of the targets' own files
  bool has_names = false;
  size_t skipped_targets = 0, skipped_names = 0;
  size_t accounts = 0;                      // with a user and a hash
  size_t locked = 0, without_password = 0;  // more of them, with no hash
  bool has_system_files = false;            // whose lines are more than targets

  size_t skipped() const { return skipped_targets + skipped_names; }
};

Problem read_problem(const ProblemRequest& request, const Warn& warn);

// Takes the rows of some targets out of one of the problem's files. Headers, comments, known names and bad lines stay,
// and so does a line that CRs part into several.
void remove_targets(const Path& path, const Problem& problem, const std::function<bool(u32 target)>& goes);

}  // namespace quern::targets
