// What the commands that solve targets share: where results go, and how they are printed.
#pragma once

#include "cli/long_command.h"
#include "cli/search_options.h"

namespace quern::cli {

Summary summarize_solving(const FindOutcome& outcome);
Json hit_event(const Hit& hit, const ResultFiles& results = {});

class TargetCommand : public LongCommand {
 protected:
  Options result_options(TargetList& targets, ResultFiles& results);
  // Sets the potfile, and gives what prints a hit.
  std::function<void(const Hit&)> prepare_results(ResultFiles& results);
  // As run_long. Afterwards it says where recovered texts are that no file of results has.
  int run_solving(const std::function<int()>& work);

  bool uses_potfile_ = true;

 private:
  void tell_of_unstored() const;

  bool has_hits_ = false;
  Bytes unstored_;  // the lines of those that no file has
};

// Where the hits go of a run that could neither print nor save them.
Path unwritten_results_file();

}  // namespace quern::cli
