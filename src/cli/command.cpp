#include "cli/command.h"

#include <algorithm>

#include "base/text.h"
#include "cli/help.h"
#include "cli/status_text.h"

namespace quern::cli {
namespace {

constexpr std::array entries = {
    &find_entry,       &audit_entry,    &guess_entry,      &near_entry,         &pow_entry,
    &git_entry,        &table_entry,    &table_make_entry, &table_find_entry,   &table_check_entry,
    &table_sort_entry, &prime_entry,    &prime_work_entry, &prime_verify_entry, &hash_entry,
    &count_entry,      &list_entry,     &jobs_entry,       &resume_entry,       &queue_entry,
    &devices_entry,    &selftest_entry, &bench_entry,      &manual_entry,       &completion_entry};

// Those whose name is this and one more word.
std::vector<const CommandEntry*> entries_after(const std::string& start) {
  std::vector<const CommandEntry*> found;
  for (const CommandEntry* entry : entries)
    if (entry->name == start + std::string(entry->last_word())) found.push_back(entry);
  return found;
}

const CommandEntry* entry_among(const std::vector<const CommandEntry*>& some, std::string_view word) {
  const auto found = std::ranges::find(some, word, &CommandEntry::last_word);
  return found == some.end() ? nullptr : *found;
}

void set_options(Command& command, const CommandEntry& entry) {
  const Options options = command.options();
  for (const std::vector<std::string>& given : command.arguments.given) {
    const auto option = std::ranges::find(options, given[0], &Option::name);
    if (option == options.end())
      throw Error("{0} does not apply to `{1}`; see `quern {1} --help`", given[0], entry.name);
    if (!option->refusal.empty()) throw Error("{} does not apply to `{}`; {}", given[0], entry.name, option->refusal);
    const std::string value = given.size() > 1 ? given[1] : "";
    try {
      option->set(value);
    } catch (const v1::Error& error) {
      const auto is_long = [&](const std::string& word) { return word.starts_with(option->name); };
      throw Error("{} {:.100}: {}",
                  std::ranges::any_of(command.arguments.as_typed, is_long) ? option->name : option->short_name,
                  printable(value), error.what());
    }
  }
}

void report_error(std::string error, const std::vector<std::string>& words, Json done) {
  tell("quern: " + error);
  const auto options_end = std::ranges::find(words, "--");
  if (std::find(words.begin(), options_end, "--json") == options_end) return;
  try {
    std::ranges::replace(error, '\n', ' ');
    print(done.text("error", error));
    flush_results();
  } catch (const OutputError&) {
    // Standard output may be the very thing that failed.
  }
}

}  // namespace

Options Command::output_options() {
  return common({{"", "--json", "", "print one JSON object a line", set(json_)},
                 {"", "--quiet", "", "print only results, warnings and errors", set(quiet_)}});
}

void Command::note(std::string_view line) const {
  if (!quiet_) tell(line);
}

int Command::finished(int exit_code) const {
  if (json_) print(done_event("finished"));
  return exit_code;
}

std::vector<const CommandEntry*> CommandEntry::actions() const { return entries_after(std::string(name) + ' '); }
const CommandEntry* CommandEntry::action(std::string_view word) const { return entry_among(actions(), word); }

Options CommandEntry::options() const {
  Options own = make != nullptr ? make()->options() : Options();
  for (Option& option : own) option.set = nullptr;
  return own + Options{{"-h", "--help", "", "show the options and an example", nullptr}};
}

Options CommandEntry::all_options() const {
  Options all = options();
  for (const CommandEntry* one : actions()) all = std::move(all) + one->options();
  return all;
}

std::span<const CommandEntry* const> all_commands() { return entries; }
std::vector<const CommandEntry*> main_commands() { return entries_after(""); }
const CommandEntry* command_named(std::string_view word) { return entry_among(main_commands(), word); }

int run_command(const std::vector<std::string>& words, const std::string& resumed_id) {
  if (words.empty()) throw Error("no command was given; `quern --help` lists them");
  const std::string& name = words[0];
  if (name == "help" && words.size() > 1) {
    std::vector<std::string> topic(words.begin() + 1, words.end());
    topic.emplace_back("--help");
    return run_command(topic);
  }
  if (name == "--help" || name == "-h" || name == "help" || name == "--version") {
    print(name == "--version" ? "quern " + version() : overview());
    return exit_ok;
  }
  if (name == "__complete") return print_completions({words.begin() + 1, words.end()});
  const CommandEntry* entry = command_named(name);
  if (name.starts_with('-'))
    throw Error("{:.100} must come after a command, as in `quern find -m md5 ...`; `quern --help` lists them",
                printable(name));
  if (entry == nullptr) throw Error("'{}' is not a command; `quern --help` lists them", printable(name));

  // An action may come after options, so those of all actions are known at first.
  Arguments arguments = split_arguments(words, entry->all_options());
  std::vector<std::string>& operands = arguments.operands;
  if (const CommandEntry* action = operands.empty() ? nullptr : entry->action(operands[0])) {
    entry = action;
    operands.erase(operands.begin());
  }
  if (arguments.has("--help")) {
    print(help(*entry));
    return exit_ok;
  }
  if (entry->make == nullptr && !operands.empty())
    throw Error("'{:.100}' is not one of {}; see `quern {} --help`", printable(operands[0]), entry->operands, name);
  const std::unique_ptr<Command> command = entry->make != nullptr ? entry->make() : nullptr;
  if (command) {
    command->arguments = arguments;
    command->resumed_id = resumed_id;
    set_options(*command, *entry);
  }
  if (!command || operands.size() < entry->min_operands)
    throw Error("{0} needs more: quern {0} {1}", entry->name, entry->operands);
  if (operands.size() > entry->max_operands)
    throw Error("{0} does not expect '{1}'; see `quern {0} --help`", entry->name, printable(operands.back()));
  return command->run();
}

int run_and_report(const std::vector<std::string>& words, const std::function<void(const std::exception&)>& on_error) {
  int exit_code = exit_error;
  try {
    const int own_code = run_command(words);
    flush_results();
    exit_code = own_code;
  } catch (const OutputClosed&) {
    exit_code = exit_interrupted;
  } catch (const std::exception& error) {
    const auto* run = dynamic_cast<const FailedRun*>(&error);
    Json done = done_event("error");
    report_error(dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "there is not enough memory"
                 : dynamic_cast<const std::logic_error*>(&error) != nullptr
                     ? fmt::format("this is a bug, please report it: {}", error.what())
                     : error.what(),
                 words, run != nullptr ? run->done : add_totals(done, {}));
    if (on_error) on_error(error);
  }
  leave_mpi(exit_code == exit_error ? exit_code : 0);
  return exit_code;
}

}  // namespace quern::cli
