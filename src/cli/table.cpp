#include "cli/table.h"

#include <algorithm>
#include <random>

#include "cli/commands.h"
#include "cli/controls.h"
#include "cli/option_table.h"
#include "cli/table_actions.h"
#include "cli/values.h"
#include "device/cpu.h"
#include "support/text.h"
#include "table/chain_program.h"
#include "table/check.h"

namespace quern::cli {
namespace {

// Every name is read before any file, so that a mistake in the last does not wait for the others.
std::vector<std::pair<Path, TableSpec>> named_tables(const Options& options) {
  const TableLexicon lexicon = table_lexicon(options);
  std::vector<std::pair<Path, TableSpec>> tables;
  for (const std::string& operand : options.operands)
    for (const Path& path : table_paths(operand)) tables.emplace_back(path, lexicon.spec_of(path));
  return tables;
}

int check_tables(const Options& options) {
  bool are_good = true;
  for (const auto& [path, spec] : named_tables(options)) {
    TableVerdict verdict;
    try {
      verdict = check_table({path, spec}, options.table.samples, options.run.seed.value_or(std::random_device()()));
      if (verdict.problem) verdict.problem = fmt::format("{}: {}", name_of(path), *verdict.problem);
    } catch (const DamagedTable& error) {
      verdict.problem = error.what();
    }
    are_good &= !verdict.problem;
    Json object = event("table").text("path", path.string()).count("chains", spec.chains);
    object.flag("valid", !verdict.problem).count("recomputed", verdict.recomputed);
    if (options.json)
      print(verdict.problem ? object.text("reason", *verdict.problem) : object.flag("perfect", verdict.is_perfect));
    else
      print(verdict.problem.value_or(fmt::format("{}: good: {} chains, sorted{}, {} computed again", name_of(path),
                                                 spec.chains, verdict.is_perfect ? " and perfect" : "",
                                                 verdict.recomputed)));
    flush_results();
  }
  if (options.json) print(event("done").text("status", "finished").flag("valid", are_good));
  return are_good ? exit_ok : exit_no;
}

int sort_tables(const Options& options) {
  catch_stop_signals();
  const SortOptions how{options.table.perfect, options.run.fresh, table_sort_memory(options), stop_was_signalled};
  for (const auto& [path, spec] : named_tables(options)) {
    const std::optional<SortedTable> sorted = sort_table({path, spec}, how);
    if (!sorted && options.json) print(event("done").text("status", "interrupted"));
    if (!sorted) return exit_interrupted;
    print_table(*sorted, options);
  }
  return finished(options);
}

struct TableAction {
  std::string_view name, operands;
  size_t fewest_operands;
  bool uses_devices;
  std::string_view options;  // besides those of every action
  int (*run)(const Options&);
};

constexpr std::string_view of_every_action = "--hash-source --charsets --json --quiet --seed";
constexpr std::string_view of_devices =
    "--device --time --slice --duty --max-temp --profile --checkpoint-every --status-every --max-memory --fresh --hash "
    "--hash-type";
constexpr std::string_view from_find = "--username --potfile-path --potfile-disable --outfile --outfile-format";

constexpr std::array<TableAction, 4> table_actions = {{
    {"make", "HASH CHARSET MIN MAX INDEX LENGTH CHAINS PART", 3, true, "--dir --perfect --success --dry-run --mpi",
     make_table},
    {"find", "TARGETS (FILE | DIR)...", 2, true, from_find, find_in_tables},
    {"check", "(FILE | DIR)...", 1, false, "--sample", check_tables},
    {"sort", "(FILE | DIR)...", 1, false, "--perfect --max-memory --fresh", sort_tables},
}};

bool is_listed_in(std::string_view names, std::string_view name) {
  return std::ranges::count(split(names, ' '), name) != 0;
}

}  // namespace

std::vector<Option> table_options() {
  using Value = const std::string&;
  std::vector<Option> options = {
      {takes::table, "", "--dir", "DIR", "make: where the table goes (.)",
       [](Options& o, Value v) { o.table.folder = v; }},
      {takes::table, "", "--perfect", "", "make, sort: keep one chain for each end",
       [](Options& o, Value) { o.table.perfect = true; }},
      {takes::table, "", "--success", "PERCENT",
       "make: after HASH CHARSET MIN MAX, only suggest tables that reach this",
       [](Options& o, Value v) { o.table.success = parse_share(v); }},
      {takes::table, "", "--dry-run", "", "make: only print the size, the time and the chance of success",
       [](Options& o, Value) { o.table.is_dry_run = true; }},
      {takes::table, "", "--sample", "N", "check: chains to compute again (those of about a second)",
       [](Options& o, Value v) { o.table.samples = parse_integer(v, 0, ~u64(0)); }},
      {takes::table, "", "--charsets", "FILE", "your own charsets (charset.txt, beside the table or here)",
       [](Options& o, Value v) { o.table.charsets = v; }},
  };
  for (Option option : hashcat_options()) {
    option.group = takes::table;
    if (is_listed_in(from_find, option.name)) options.push_back(option);
  }
  return options;
}

TableLexicon table_lexicon(const Options& options) { return {hash_of(options), options.table.charsets}; }

std::vector<Path> table_paths(const Path& operand) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(operand, error);
  const bool is_unfinished = operand.extension() == ".draft" || operand.extension() == ".sorting" ||
                             (error && std::filesystem::exists(operand.string() + ".draft"));
  if (is_unfinished) throw Error("{} is not finished; run its `quern table make` again", name_of(operand));
  if (error) throw Error("cannot open {}: {}", name_of(operand), error.message());
  if (!std::filesystem::is_directory(status)) return {operand};
  std::vector<Path> paths = tables_in(operand);
  if (paths.empty()) throw Error("{} holds no finished table: no file ends in .rt or .rtc", name_of(operand));
  return paths;
}

u64 table_sort_memory(const Options& options) { return std::min(options.max_memory, SortOptions().memory); }

void print_table(const SortedTable& table, const Options& options) {
  const Json object = event("table").text("path", table.path.string()).count("chains", table.spec.chains);
  print(options.json ? object.str() : table.path.string());
  flush_results();
}

std::string table_devices(const Options& options, const Keyspace& keyspace, double steps) {
  constexpr double seconds_to_open_and_compile = 0.5;  // on an H100
  if (!options.devices.empty() || options.mpi) return options.devices;
  const double on_cpu = steps / expected_steps_a_second(keyspace, describe_cpu(chosen_isa()));
  return on_cpu < seconds_to_open_and_compile ? "cpu" : "";
}

int run_table(const Options& options) {
  const auto* action = std::ranges::find(table_actions, options.operands[0], &TableAction::name);
  if (action == table_actions.end())
    throw Error("'{:.100}' is not make, find, check or sort; see `quern table --help`", printable(options.operands[0]));
  for (const std::vector<std::string>& given : options.given)
    if (!is_listed_in(of_every_action, given[0]) && !is_listed_in(action->options, given[0]) &&
        !(action->uses_devices && is_listed_in(of_devices, given[0])))
      throw Error("table {} does not take {}{}", action->name, given[0],
                  !action->uses_devices || (given[0] != "--shard" && given[0] != "--mpi") ? ""
                  : action->name == "make" ? "; give each machine a PART of its own"
                                           : "; give each machine some of the targets or tables");
  Options rest = options;
  rest.operands.erase(rest.operands.begin());
  if (rest.operands.size() < action->fewest_operands)
    throw Error("table {0} needs more: quern table {0} {1}", action->name, action->operands);
  return action->run(rest);
}

}  // namespace quern::cli
