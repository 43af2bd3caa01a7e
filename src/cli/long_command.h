// What every long command shares: the options of a run, signals, keys, status lines and the last words.
#pragma once

#include "cli/command.h"
#include "cli/keyboard.h"
#include "cli/status_text.h"

namespace quern::cli {

// What a command says about an outcome, besides what all say.
struct Summary {
  std::string goal{};       // how near it is, in a few words
  Json keys{};              // for `status` and `done` events
  std::string last_word{};  // a last line for standard error
  // In place of a search's: a whole status line, and what follows the time in the last one.
  std::string status{}, totals{};
  bool is_search = true;  // other work ends as "finished", not "exhausted"
};

class LongCommand : public Command {
 protected:
  Options device_options();
  Options pace_options();
  Options memory_options();
  Options seed_options();
  Options shard_options();
  Options mpi_options();
  // Those for devices, pace, memory and checkpoints.
  Options work_options();

  // Events that print the status. `print_results` is for those that come at the end, however the run ended.
  template <class Own>
  Events<Own> events(Summary (*summarize)(const Own&), std::function<void(const Own&)> print_results = {}) {
    return {[=, this](const Own& own) { show_status(own, summarize(own)); },
            [=, this](const Own& own) {
              end_ = {own, summarize(own)};
              if (print_results) print_results(own);
              commit_results();
            }};
  }

  // `work` calls the library, with those events, and gives the exit code of a run that was not interrupted.
  int run_long(const std::function<int()>& work);
  // Says how a run has ended.
  void tell_end(const Outcome& outcome, const Summary& summary);
  // Sets the rest of `run_`.
  void prepare_run();
  virtual void show_status(const Outcome& outcome, const Summary& summary);
  // Prints one entry's line, and says whether the entry passed.
  int report_check(const std::string& line, const std::optional<std::string>& objection) const;

  RunOptions run_;
  std::string devices_;
  std::optional<double> status_every_;
  bool saves_ = true, reads_keys_ = true, is_alone_ = true, profiles_ = false;
  std::optional<std::pair<Outcome, Summary>> end_;

 private:
  bool is_live() const { return has_live_line() && !quiet_ && !json_ && is_alone_ && !run_.mpi; }
  Control control();

  Keyboard keyboard_;
  bool has_begun_ = false, status_was_asked_for_ = false;
};

}  // namespace quern::cli
