#include "cli/commands.h"

#include <algorithm>
#include <cstdlib>

#include "cli/prime.h"
#include "cli/status_text.h"
#include "cli/table.h"
#include "support/text.h"

namespace quern::cli {
namespace {

struct CommandEntry {
  std::string_view name, operands, summary, example;
  size_t fewest_operands, most_operands;
  unsigned groups;
  int (*run)(const Options&);
};

constexpr size_t any = ~size_t(0);

constexpr std::array<CommandEntry, 16> commands = {{
    {"find", "-m HASH TARGETS [PATTERN | LIST]...",
     "Recover texts from their digests. Takes hashcat's files and flags.",
     "-m md5 04d8b0d72264ac23a02fdafcc5fb364e '?l?{1,6}'", 0, any,
     takes::finding | takes::naming | takes::attack | takes::spelling | takes::all | takes::hash | takes::patterns |
         takes::long_work,
     run_find},
    {"guess", "-m HASH TARGETS --known FILE", "Recover names from small hashes, by learning from names that are known.",
     "-m 'joaat(lower(x))' unnamed.txt --known names.csv", 1, 1,
     takes::guessing | takes::naming | takes::spelling | takes::all | takes::hash | takes::long_work, run_guess},
    {"near", "(--phrase TEXT | --target HEX) (--words FILE | PATTERN...)",
     "Find the candidate whose digest is the fewest bits from a target (SHA-1 by default).",
     "--phrase 'grind exceeding small' --words data/words.txt --time 10s", 0, any,
     takes::nearness | takes::all | takes::hash | takes::patterns | takes::long_work, run_near},
    {"pow", "(PATTERN... | --shallenge USER | --hashcash RESOURCE | --header HEX | --check TEXT)",
     "Do a proof of work: meet a goal, or find the lowest digest (SHA-256 by default).",
     "'fig?d?{0,9}' --bits 20 --first", 0, any,
     takes::pow | takes::all | takes::hash | takes::patterns | takes::long_work, run_pow},
    {"git", "PREFIX", "Give a commit an id with this prefix, and change nothing that a person sees.", "c0ffee", 1, 1,
     takes::git | takes::long_work, run_git},
    {"table", "(make HASH CHARSET MIN MAX INDEX LENGTH CHAINS PART | find TARGETS TABLE... | (check | sort) FILE...)",
     "Make, search and check rainbow tables, in RainbowCrack's format.", "make md5 numeric 1 4 0 30 600 0", 1, any,
     table_option_groups, run_table},
    {"prime", "(P | work | verify FILE)", "Test or factor 2^P-1, do the work of a GIMPS folder, or check a proof.",
     "9941", 1, 2, prime_option_groups, run_prime},
    {"hash", "-m HASH TEXT...", "Print the digest of each text.", "-m md5 fig", 0, any,
     takes::hash | takes::hashing | takes::spelling, run_hash},
    {"count", "PATTERN...", "Print the exact number of candidates.", "-1 '?l?u?d_' '?1?{1,50}'", 0, any,
     takes::patterns | takes::attack | takes::range, run_count},
    {"list", "PATTERN...", "Print the candidates in the public order.", "'fig?d?{0,2}' --limit 20", 0, any,
     takes::patterns | takes::attack | takes::range, run_list},
    {"jobs", "", "List the jobs that have a checkpoint.", "--json", 0, 0, 0, run_jobs},
    {"resume", "[ID]", "Go on with a job, by default the one saved last. Options replace the saved ones.", "--time 1h",
     0, 1, takes::devices | takes::pace | takes::job, run_resume},
    {"queue", "FILE", "Run a file of commands, one a line, removing each as it finishes.", "tonight.txt", 1, 1, 0,
     run_queue},
    {"devices", "", "List the devices, and say why any kind is absent.", "--json", 0, 0, 0, run_devices},
    {"selftest", "", "Check every hash against its reference, on every GPU and the CPU.", "--device cpu", 0, 0,
     takes::hash | takes::devices, run_selftest},
    {"bench", "[PART]...", "Measure each kind of work on each device, beside its ceiling where that is known.",
     "find near -m sha1 --time 5s", 0, any, takes::hash | takes::devices | takes::pace, run_bench},
}};

std::unique_ptr<Network> joined_network;

std::string overview() {
  std::string text = "quern grinds through huge searches on GPUs and CPUs.\n\nUsage: quern COMMAND [OPTIONS]\n\n";
  for (const CommandEntry& command : commands) text += fmt::format("  {:<10}{}\n", command.name, command.summary);
  return text + "\n`quern COMMAND --help` shows a command's options and an example.";
}

std::string help(const CommandEntry& command) {
  return fmt::format("{0}\n\nUsage: quern {1} [OPTIONS] {2}\n\n{3}\nExample: quern {1} {4}", command.summary,
                     command.name, command.operands, describe_options(command.groups), command.example);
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

Network& network() {
  if (!joined_network) joined_network = join_mpi();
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
  if (name == "help" && arguments.size() > 1) return run_command({arguments[1], "--help"});
  if (name == "--help" || name == "-h" || name == "help" || name == "--version") {
    print(name == "--version" ? "quern " QUERN_VERSION : overview());
    return exit_ok;
  }
  const auto* command = std::ranges::find(commands, name, &CommandEntry::name);
  if (command == commands.end()) throw Error("'{}' is not a command; `quern --help` lists them", printable(name));

  Options options = parse_options(arguments, command->groups);
  options.resumed_id = resumed_id;
  if (options.help) {
    print(help(*command));
    return exit_ok;
  }
  if (options.operands.size() < command->fewest_operands)
    throw Error("{0} needs more: quern {0} {1}", name, command->operands);
  if (options.operands.size() > command->most_operands)
    throw Error("{0} does not expect '{1}'; see `quern {0} --help`", name, printable(options.operands.back()));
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
  } catch (const ReaderGone&) {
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
