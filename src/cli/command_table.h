// Every command, once: for running it, and for the help, the man page and shell completion.
#pragma once

#include <span>

#include "cli/options.h"

namespace quern::cli {

struct CommandEntry {
  std::string_view name;  // an action has its command's before its own: "table make"
  std::string_view operands, summary;
  std::string_view example;  // lines for a shell, which need no files and end in a moment
  size_t min_operands, max_operands;
  int (*run)(const Options&);  // null if it only has actions

  // Groups of options.
  unsigned groups = 0;
  unsigned ignored = 0;  // of no use here, but scripts may pass them
  unsigned refused = 0;  // those that a user might well expect
  std::string_view remedy{};

  unsigned listed() const { return (groups | takes::output) & ~refused; }
  // All that it or any of its actions has an answer to.
  unsigned known() const;

  std::string_view last_word() const { return name.substr(name.rfind(' ') + 1); }
  std::vector<const CommandEntry*> actions() const;
  const CommandEntry* action(std::string_view word) const;  // or null
};

// With the actions, each after its command.
std::span<const CommandEntry> all_commands();
// Without the actions.
std::vector<const CommandEntry*> main_commands();
const CommandEntry* command_named(std::string_view word);  // or null

}  // namespace quern::cli
