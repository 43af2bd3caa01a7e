// A command parses its options, calls the library, and prints. Each has a file of its own, which ends in its entry.
#pragma once

#include <memory>
#include <span>

#include "base/files.h"
#include "cli/option.h"
#include "cli/output.h"
#include "cli/values.h"
#include "quern/quern.h"

namespace quern::cli {

using namespace v1;
using quern::Error;

// hashcat's.
constexpr int exit_ok = 0, exit_no = 1, exit_interrupted = 2, exit_time = 4, exit_error = 255;

class Command {
 public:
  Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  // They set the command's own members.
  virtual Options options() { return output_options(); }
  virtual int run() = 0;

  Arguments arguments;     // its operands do not include an action's name
  std::string resumed_id;  // the job that the arguments must lead to

 protected:
  Options output_options();
  const std::vector<std::string>& operands() const { return arguments.operands; }
  void note(std::string_view line) const;
  // Ends the output of a command that searches nothing.
  int finished(int exit_code = exit_ok) const;

  bool json_ = false, quiet_ = false;
};

struct CommandEntry {
  std::string_view name;  // an action has its command's before its own: "table make"
  std::string_view operands, summary;
  std::string_view example;  // lines for a shell, which need no files and end in a moment
  size_t min_operands, max_operands;
  std::unique_ptr<Command> (*make)();  // null if it only has actions

  std::string_view last_word() const { return name.substr(name.rfind(' ') + 1); }
  std::vector<const CommandEntry*> actions() const;
  const CommandEntry* action(std::string_view word) const;  // or null
  // To be looked at, since they have no setters. The second has those of its actions too.
  Options options() const;
  Options all_options() const;
};

constexpr size_t any_number = ~size_t(0);

template <class Own>
std::unique_ptr<Command> make() {
  return std::make_unique<Own>();
}

extern const CommandEntry find_entry, audit_entry, guess_entry, near_entry, pow_entry, git_entry, table_entry,
    table_make_entry, table_find_entry, table_check_entry, table_sort_entry, prime_entry, prime_work_entry,
    prime_verify_entry, hash_entry, count_entry, list_entry, jobs_entry, resume_entry, queue_entry, devices_entry,
    selftest_entry, bench_entry, manual_entry, completion_entry;

// With the actions, each after its command.
std::span<const CommandEntry* const> all_commands();
// Without the actions.
std::vector<const CommandEntry*> main_commands();
const CommandEntry* command_named(std::string_view word);  // or null

// `words` start with the command's name.
int run_command(const std::vector<std::string>& words, const std::string& resumed_id = "");
// Runs a command, reports its error if it has one, and gives the exit code.
int run_and_report(const std::vector<std::string>& words,
                   const std::function<void(const std::exception&)>& on_error = {});

// A run that ended in an error, with the totals for its `done` event.
struct FailedRun : Error {
  FailedRun(const std::exception& reason, Json totals)
      : Error("{}", reason.what()),
        done(std::move(totals)),
        is_of_output(dynamic_cast<const OutputError*>(&reason) != nullptr) {}

  Json done;
  bool is_of_output;
};

}  // namespace quern::cli
