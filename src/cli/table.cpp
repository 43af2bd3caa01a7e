#include "cli/table.h"

#include <algorithm>
#include <random>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/controls.h"
#include "device/cpu.h"
#include "gpu/sensors.h"
#include "rainbow/chain_program.h"
#include "rainbow/check.h"

namespace quern::cli {
namespace {

// Every name is read before any file, so that a mistake in the last does not wait for the others.
std::vector<std::pair<Path, rainbow::TableSpec>> named_tables(const Options& options) {
  const rainbow::TableLexicon lexicon = table_lexicon(options);
  std::vector<std::pair<Path, rainbow::TableSpec>> tables;
  for (const std::string& operand : options.operands)
    for (const Path& path : table_paths(operand)) tables.emplace_back(path, lexicon.spec_of(path));
  return tables;
}

}  // namespace

int check_tables(const Options& options) {
  bool are_good = true;
  for (const auto& [path, spec] : named_tables(options)) {
    rainbow::TableVerdict verdict;
    try {
      verdict =
          rainbow::check_table({path, spec}, options.table.samples, options.run.seed.value_or(std::random_device()()));
      if (verdict.problem) verdict.problem = fmt::format("{}: {}", name_of(path), *verdict.problem);
    } catch (const rainbow::DamagedTable& error) {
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
  const rainbow::SortOptions how{options.table.perfect, options.run.fresh, table_sort_memory(options),
                                 stop_was_signalled};
  for (const auto& [path, spec] : named_tables(options)) {
    const std::optional<rainbow::SortedTable> sorted = sort_table({path, spec}, how);
    if (!sorted && options.json) print(event("done").text("status", "interrupted"));
    if (!sorted) return exit_interrupted;
    print_table(*sorted, options);
  }
  return finished(options);
}

rainbow::TableLexicon table_lexicon(const Options& options) { return {hash_of(options), options.table.charsets}; }

std::vector<Path> table_paths(const Path& operand) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(operand, error);
  const bool is_unfinished = operand.extension() == ".draft" || operand.extension() == ".sorting" ||
                             (error && std::filesystem::exists(operand.string() + ".draft"));
  if (is_unfinished) throw Error("{} is not finished; run its `quern table make` again", name_of(operand));
  if (error) throw Error("cannot open {}: {}", name_of(operand), error.message());
  if (!std::filesystem::is_directory(status)) return {operand};
  std::vector<Path> paths = rainbow::tables_in(operand);
  if (paths.empty()) throw Error("{} holds no finished table: no file ends in .rt or .rtc", name_of(operand));
  return paths;
}

u64 table_sort_memory(const Options& options) {
  return std::min({options.max_memory, rainbow::SortOptions().memory, gpu::host_memory_bytes() / 2});
}

void print_table(const rainbow::SortedTable& table, const Options& options) {
  const Json object = event("table").text("path", table.path.string()).count("chains", table.spec.chains);
  print(options.json ? object.str() : table.path.string());
  flush_results();
}

std::string table_devices(const Options& options, const rainbow::Keyspace& keyspace, double steps) {
  constexpr double seconds_to_open_and_compile = 0.5;  // on an H100
  if (!options.devices.empty() || options.mpi) return options.devices;
  const double on_cpu = steps / expected_steps_a_second(keyspace, device::describe_cpu(device::chosen_isa()));
  return on_cpu < seconds_to_open_and_compile ? "cpu" : "";
}

}  // namespace quern::cli
