// Checking and sorting tables, which the host does alone.
#include "api/table.h"

#include <algorithm>
#include <random>

#include "api/hash.h"
#include "device/cpu.h"
#include "gpu/sensors.h"
#include "rainbow/chain_program.h"
#include "rainbow/check.h"

namespace quern::detail {
namespace {

// Every name is read before any file, so that a mistake in the last does not wait for the others.
std::vector<std::pair<Path, rainbow::TableSpec>> named_tables(const v1::TableFiles& files) {
  const rainbow::TableLexicon lexicon = lexicon_of(files);
  std::vector<std::pair<Path, rainbow::TableSpec>> tables;
  for (const Path& named : files.paths)
    for (const Path& path : table_paths(named)) tables.emplace_back(path, lexicon.spec_of(path));
  return tables;
}

}  // namespace

rainbow::TableLexicon lexicon_of(const v1::TableFiles& files) {
  rainbow::TableLexicon lexicon;
  if (files.hash) lexicon.own_hash = inner(*files.hash);
  if (!files.charsets.empty()) lexicon.charsets = files.charsets;
  return lexicon;
}

std::vector<Path> table_paths(const Path& path) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  const bool is_unfinished = path.extension() == ".draft" || path.extension() == ".sorting" ||
                             (error && std::filesystem::exists(path.string() + ".draft"));
  if (is_unfinished) throw Error("{} is not finished; run its `quern table make` again", name_of(path));
  if (error) throw Error("cannot open {}: {}", name_of(path), error.message());
  if (!std::filesystem::is_directory(status)) return {path};
  std::vector<Path> paths = rainbow::tables_in(path);
  if (paths.empty()) throw Error("{} holds no finished table: no file ends in .rt or .rtc", name_of(path));
  return paths;
}

u64 sort_memory(const v1::RunOptions& options) {
  return std::min({options.max_memory, rainbow::SortOptions().memory, gpu::host_memory_bytes() / 2});
}

std::string table_devices(const std::string& asked, const v1::RunOptions& options, const rainbow::Keyspace& keyspace,
                          double steps) {
  if (options.shard) throw Error("tables have no shards; give each machine a part, or some of the targets or tables");
  const double on_cpu = steps / expected_steps_a_second(keyspace, device::describe_cpu(device::chosen_isa()));
  return prefers_cpu(asked, options, on_cpu) ? "cpu" : asked;
}

}  // namespace quern::detail

namespace quern::v1 {

void check_tables(const TableFiles& tables, const std::function<void(const TableCheck&)>& on_table,
                  std::optional<std::uint64_t> samples, const RunOptions& options) {
  Outcome outcome;
  detail::PublicRun run(options, outcome);
  run.guard([&] {
    for (const auto& [path, spec] : detail::named_tables(tables)) {
      TableCheck check{{path, spec.chains}};
      try {
        const auto verdict = rainbow::check_table({path, spec}, samples, options.seed.value_or(std::random_device()()));
        if (verdict.problem) check.problem = fmt::format("{}: {}", name_of(path), *verdict.problem);
        check.is_perfect = verdict.is_perfect;
        check.recomputed = verdict.recomputed;
      } catch (const rainbow::DamagedTable& error) {
        check.problem = error.what();
      }
      if (!run.call([&] { on_table(check); })) return;
    }
  });
}

Ending sort_tables(const TableFiles& tables, const std::function<void(const TableInfo&)>& on_table, bool perfect,
                   const RunOptions& options) {
  Outcome outcome;
  detail::PublicRun run(options, outcome);
  run.catch_signals();
  run.guard([&] {
    const rainbow::SortOptions how{perfect, options.fresh, detail::sort_memory(options), run.is_stopped()};
    for (const auto& [path, spec] : detail::named_tables(tables)) {
      const std::optional<rainbow::SortedTable> sorted = sort_table({path, spec}, how);
      if (!sorted || !run.call([&] { on_table({sorted->path, sorted->spec.chains}); }))
        return run.end_at_once(Ending::stopped);
    }
  });
  return outcome.ending;
}

}  // namespace quern::v1
