#include "cli/commands.h"

#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "cli/help.h"
#include "cli/option_table.h"
#include "cli/status_text.h"

namespace quern::cli {
namespace {

std::unique_ptr<runner::Network> joined_network;

void refuse_options_of_others(const CommandEntry& command, const Options& options) {
  const std::vector<Option> taken = options_in(command.listed() | command.ignored);
  const std::vector<Option> refused = options_in(command.refused);
  for (const std::vector<std::string>& given : options.given) {
    if (std::ranges::count(taken, given[0], &Option::name) != 0) continue;
    const bool has_reason = !command.remedy.empty() && std::ranges::count(refused, given[0], &Option::name) != 0;
    throw Error("{} does not apply to `{}`; {}", given[0], command.name,
                has_reason ? std::string(command.remedy) : fmt::format("see `quern {} --help`", command.name));
  }
}

void report(const std::string& error, const std::vector<std::string>& arguments, Json done) {
  tell("quern: " + error);
  const auto options_end = std::ranges::find(arguments, "--");
  if (std::find(arguments.begin(), options_end, "--json") == options_end) return;
  try {
    std::string one_line = error;
    std::ranges::replace(one_line, '\n', ' ');
    print(done.text("error", one_line));
    flush_results();
  } catch (const Error&) {
    // Standard output may be the very thing that failed.
  }
}

}  // namespace

runner::Network& network() {
  if (!joined_network) joined_network = runner::join_mpi();
  return *joined_network;
}

int finished(const Options& options, int exit_code) {
  if (options.json) print(event("done").text("status", "finished"));
  return exit_code;
}

int report_check(const std::string& line, const std::optional<std::string>& objection, const Options& options) {
  print(line);
  if (options.json) {
    Json done = event("done").text("status", "finished");
    add_totals(done, {.tested = 1, .size = 1}).flag("valid", !objection);
    print(objection ? done.text("reason", *objection) : done);
  }
  flush_results();
  if (objection) tell(*objection);
  return objection ? exit_no : exit_ok;
}

int run_command(const std::vector<std::string>& arguments, const std::string& resumed_id) {
  if (arguments.empty()) throw Error("no command was given; `quern --help` lists them");
  const std::string& name = arguments[0];
  if (name == "help" && arguments.size() > 1) {
    std::vector<std::string> topic(arguments.begin() + 1, arguments.end());
    topic.emplace_back("--help");
    return run_command(topic);
  }
  if (name == "--help" || name == "-h" || name == "help" || name == "--version") {
    print(name == "--version" ? "quern " QUERN_VERSION : overview());
    return exit_ok;
  }
  if (name == "__complete") return print_completions({arguments.begin() + 1, arguments.end()});
  const CommandEntry* command = command_named(name);
  if (name.starts_with('-'))
    throw Error("{:.100} must come after a command, as in `quern find -m md5 ...`; `quern --help` lists them",
                printable(name));
  if (command == nullptr) throw Error("'{}' is not a command; `quern --help` lists them", printable(name));

  // An action may come after options, so those of all its kin are read first.
  Options options = parse_options(arguments, command->known());
  options.resumed_id = resumed_id;
  const CommandEntry* action = options.operands.empty() ? nullptr : command->action(options.operands[0]);
  if (action != nullptr) command = action;
  if (options.help) {
    print(help(*command));
    return exit_ok;
  }
  const size_t operands = options.operands.size() - size_t(action != nullptr);
  if (command->run == nullptr && operands != 0)
    throw Error("'{:.100}' is not one of {}; see `quern {} --help`", printable(options.operands[0]), command->operands,
                name);
  if (command->run != nullptr) refuse_options_of_others(*command, options);
  if (command->run == nullptr || operands < command->min_operands)
    throw Error("{0} needs more: quern {0} {1}", command->name, command->operands);
  if (operands > command->max_operands)
    throw Error("{0} does not expect '{1}'; see `quern {0} --help`", command->name, printable(options.operands.back()));
  return command->run(options);
}

void run_and_exit(const std::vector<std::string>& arguments, const std::function<void(const std::string&)>& on_error) {
  int exit_code = exit_error;
  const auto fail = [&](const std::string& error, std::optional<Json> done = {}) {
    if (!done) add_totals(done.emplace(event("done").text("status", "error")), {});
    report(error, arguments, *done);
    if (on_error) on_error(error);
    exit_code = exit_error;
  };
  try {
    exit_code = run_command(arguments);
    flush_results();
  } catch (const OutputClosed&) {
    exit_code = exit_interrupted;
  } catch (const FailedRun& error) {
    fail(error.what(), error.done);
  } catch (const std::bad_alloc&) {
    fail("there is not enough memory");
  } catch (const std::logic_error& error) {
    fail(fmt::format("this is a bug, please report it: {}", error.what()));
  } catch (const std::exception& error) {
    fail(error.what());
  }
  if (joined_network && exit_code == exit_error) joined_network->abort(exit_code);
  if (joined_network) joined_network->leave();
  std::_Exit(exit_code);  // a compiler or a hung driver may still be running on another thread
}

}  // namespace quern::cli
