#include <cmath>

#include "api/hash.h"
#include "api/table.h"
#include "base/text.h"
#include "device/discovery.h"
#include "rainbow/chain_program.h"
#include "rainbow/make_job.h"
#include "rainbow/odds.h"

namespace quern::detail {
namespace {

std::shared_ptr<const rainbow::Keyspace> keyspace_of(const v1::Hash& hash, const v1::TableRequest& request) {
  const rainbow::TableLexicon lexicon = lexicon_of({.charsets = request.charsets});
  return std::make_shared<rainbow::Keyspace>(inner(hash), lexicon.charset(request.charset, request.folder),
                                             request.min_length, request.max_length);
}

rainbow::TableSpec spec_of(const v1::Hash& hash, const v1::TableRequest& request, PublicRun& run) {
  rainbow::TableSpec spec = table_spec(keyspace_of(hash, request), request.index, request.chain_length, request.chains,
                                       std::to_string(request.part));
  first_start(spec);
  if (const u64 stride = divide_up<u64>(spec.steps(), rainbow::positions_an_index); spec.index % stride != 0)
    run.on_warning(fmt::format("at this length, tables cover less together unless their indexes are {} apart", stride));
  return spec;
}

std::string devices_for(const rainbow::TableSpec& spec, const v1::TableRequest& request, const PublicRun& run) {
  return table_devices(request.devices, run.options(), *spec.keyspace, double(spec.chains) * spec.steps());
}

// The tables are of one size.
v1::TablePlan plan_of(const std::vector<rainbow::TableSpec>& tables, bool perfect,
                      const std::vector<gpu::DeviceInfo>& devices) {
  constexpr double seconds_to_sort_a_chain = 8e-8;  // with a solid-state disk
  const rainbow::TableSpec& spec = tables[0];
  const rainbow::TableOdds odds = odds_of(spec, perfect);
  const auto count = double(tables.size()), chains = double(spec.chains);
  double rate = 0;
  for (const gpu::DeviceInfo& device : devices) rate += expected_steps_a_second(*spec.keyspace, device);
  v1::TablePlan plan{.bytes = count * sizeof(rainbow::Chain) * (perfect ? std::round(odds.distinct_ends) : chains),
                     .seconds = count * chains * (spec.steps() / rate + seconds_to_sort_a_chain),
                     .success = -std::expm1(count * std::log1p(-odds.success))};
  for (const rainbow::TableSpec& one : tables) plan.tables.push_back({one.index, one.length, one.chains});
  return plan;
}

}  // namespace
}  // namespace quern::detail

namespace quern::v1 {

std::string TablePlan::describe() const {
  return fmt::format("expect {} in about {}, with a {:.{}g}% chance of holding any one text", describe_bytes(bytes),
                     describe_seconds(seconds), 100 * success, success > 0.99 ? 6 : 3);
}

TablePlan plan_tables(const Hash& hash, const TableRequest& request, std::optional<double> success,
                      const RunOptions& options) {
  TablePlan plan;
  Outcome outcome;
  detail::PublicRun run(options, outcome);
  run.guard([&] {
    const auto length = request.chain_length != 0 ? std::optional(request.chain_length) : std::nullopt;
    const std::vector<rainbow::TableSpec> tables =
        success ? suggest_tables(detail::keyspace_of(hash, request), *success, request.perfect, request.index, length)
                : std::vector{detail::spec_of(hash, request, run)};
    const std::string devices = success ? request.devices : detail::devices_for(tables[0], request, run);
    plan = detail::plan_of(tables, request.perfect, device::choose_devices(devices).devices);
  });
  return plan;
}

TableOutcome make_table(const Hash& hash, const TableRequest& request, const RunOptions& options) {
  TableOutcome outcome;
  detail::PublicRun run(options, outcome, request.events);
  run.guard([&] {
    const rainbow::TableSpec spec = detail::spec_of(hash, request, run);
    const std::string chosen = detail::devices_for(spec, request, run);
    std::optional<rainbow::TableDraft> draft;
    if (run.is_leader()) draft.emplace(spec, request.folder, request.perfect, options.fresh);
    rainbow::MakeTableJob job(spec, request.folder, draft ? &*draft : nullptr, options.max_memory);

    const detail::Devices devices = run.open_devices(chosen);
    std::vector<gpu::DeviceInfo> used;
    for (const runner::MonitoredDevice& one : devices) used.push_back(one.device->info());
    run.note()(detail::plan_of({spec}, request.perfect, used).describe());
    const auto sort = [&] {
      if (outcome.ending != Ending::finished) return true;
      if (spec.chains > 10000000) run.note()("sorting");
      const std::optional<rainbow::SortedTable> table = draft->finish(detail::sort_memory(options), run.is_stopped());
      if (!table) return false;
      outcome.table = {table->path, table->spec.chains};
      outcome.success = request.perfect ? success_of_perfect(table->spec) : odds_of(spec, false).success;
      return true;
    };
    run.run(job, devices, {.finish = sort});
    if (outcome.table && outcome.ending == Ending::finished) draft->remove();
  });
  return outcome;
}

}  // namespace quern::v1
