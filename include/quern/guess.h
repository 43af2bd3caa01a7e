// Recovering names from small hashes by learning from known names, as `quern guess` does.
#pragma once

#include "quern/find.h"

namespace quern::v1 {

// A target counts as `solved` once it has an answer with a chance of 50%.
struct GuessOutcome : FindOutcome {
  double expected_true = 0;  // among all targets' first answers
};

struct GuessRequest {
  // A row that has a name is a known name, and no target.
  TargetList targets{};
  // More names to learn from: files of them, and the names themselves.
  std::vector<std::filesystem::path> known{};
  std::vector<std::string> known_names{};
  // More words that names may have, such as a dictionary.
  std::vector<std::filesystem::path> word_files{};
  // Such as "VO_Miller_?w", in which ?w is one or several words of the model's choice. Such names are tried first.
  std::vector<std::string> patterns{};
  // The most guesses, in decimal. Without this or RunOptions::seconds, a run takes 60 seconds.
  std::string limit{};
  std::string devices{};  // as in a Search

  double min_chance = 0.5;
  bool all = false;  // report each target's other hits too
  // Gets the lines of the hits too, unless it has them.
  std::filesystem::path outfile{};
  bool line_has_chance = false;
  // Sure answers come as they are found, and the others at the end. A target's later first answer replaces its earlier.
  std::function<void(const Hit&)> on_hit{};
  Events<GuessOutcome> events{};
};

GuessOutcome guess_names(const Hash& hash, const GuessRequest& request, const RunOptions& options = {});

}  // namespace quern::v1
