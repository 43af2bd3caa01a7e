// The options that several commands have for hashes, candidates, targets and results.
#pragma once

#include "cli/command.h"

namespace quern::cli {

class HashChoice {
 public:
  Options options();
  Options source_options();
  // That of -m or --hash-source, if either is given.
  std::optional<Hash> get() const;
  Hash require(std::string_view example) const;

 private:
  std::optional<std::string> name_, source_;
  std::string function_;
};

// These give the search an Attack.
Options pattern_options(Search& search);
Options attack_options(Search& search);
Options range_options(std::string& skip, std::string& limit);
Options all_options(bool& all);

Options spelling_options(TargetList& targets);
Options naming_options(TargetList& targets, std::vector<Path>& known, std::optional<double>& min_chance,
                       bool& shows_chances);

bool names_a_file(const std::string& operand);
// Takes an operand as a file or as one target, and calls the library.
void with_targets(const std::string& operand, TargetList& targets, const std::function<void()>& work);

}  // namespace quern::cli
