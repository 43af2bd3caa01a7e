#include <cmath>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/controls.h"
#include "cli/long_command.h"
#include "cli/shell_words.h"
#include "cli/table.h"
#include "cli/values.h"
#include "device/discovery.h"
#include "rainbow/chain_program.h"
#include "rainbow/make_job.h"
#include "rainbow/odds.h"

namespace quern::cli {
namespace {

// What some tables of one size will cost and give.
struct TablePlan {
  TablePlan(const rainbow::TableSpec& spec, size_t tables, bool perfect, const std::vector<gpu::DeviceInfo>& devices) {
    double rate = 0;
    for (const gpu::DeviceInfo& device : devices) rate += expected_steps_a_second(*spec.keyspace, device);
    const rainbow::TableOdds odds = odds_of(spec, perfect);
    bytes = double(tables * sizeof(rainbow::Chain)) * (perfect ? std::round(odds.distinct_ends) : double(spec.chains));
    constexpr double seconds_to_sort_a_chain = 8e-8;  // with a solid-state disk
    seconds = double(tables) * double(spec.chains) * (spec.steps() / rate + seconds_to_sort_a_chain);
    success = -std::expm1(double(tables) * std::log1p(-odds.success));
  }

  std::string describe() const {
    return fmt::format("expect {} in about {}, with a {:.{}g}% chance of holding any one text", describe_bytes(bytes),
                       describe_seconds(seconds), 100 * success, success > 0.99 ? 6 : 3);
  }

  Json json() const {
    return event("plan").number("bytes", bytes).number("seconds", seconds).number("success", success);
  }

  double bytes, seconds, success;
};

class MakePresenter final : public Presenter {
 public:
  MakePresenter(const rainbow::TableSpec& spec, rainbow::TableDraft* draft, const Options& options)
      : spec_(spec), draft_(draft), options_(options) {}

  std::string first_word(const std::vector<runner::MonitoredDevice>& monitored) const override {
    std::vector<gpu::DeviceInfo> devices;
    for (const runner::MonitoredDevice& one : monitored) devices.push_back(one.device->info());
    return TablePlan(spec_, 1, options_.table.perfect, devices).describe();
  }

  void print_hits(std::span<const rainbow::ChainEnds>) {}
  std::string describe_goal(const runner::Status&) const override { return ""; }
  void add_goal(Json&, const runner::Status&) const override {}
  bool is_search() const override { return false; }

  bool follow_up() override {
    if (!options_.quiet && spec_.chains > 10000000) tell("sorting");
    table_ = draft_->finish(table_sort_memory(options_), stop_was_signalled);
    return table_.has_value();
  }

  std::string last_word() const override {
    if (!table_) return "the table is not finished; the same command goes on with it";
    if (!options_.table.perfect) return "";
    return fmt::format("{} of {} chains are kept, with a {:.3g}% chance of holding any one text", table_->spec.chains,
                       spec_.chains, 100 * success_of_perfect(table_->spec));
  }

  int conclude(runner::Ending) override {
    if (table_) print_table(*table_, options_);
    return table_ ? exit_ok : exit_time;
  }

 private:
  const rainbow::TableSpec& spec_;
  rainbow::TableDraft* draft_;
  const Options& options_;
  std::optional<rainbow::SortedTable> table_;
};

// rtgen's, of which -m or --hash-source may stand for the first.
struct MakeOperands {
  explicit MakeOperands(const Options& options) {
    constexpr std::array names = {"MIN", "MAX", "INDEX", "LENGTH", "CHAINS", "PART"};
    const rainbow::TableLexicon lexicon = table_lexicon(options);
    const std::vector<std::string>& given = options.operands;
    const size_t first = lexicon.own_hash ? 1 : 2;
    if (given.size() < first + (options.table.success ? 2 : names.size()) || given.size() > first + names.size())
      throw Error(
          "table make takes {}CHARSET MIN MAX INDEX LENGTH CHAINS PART; with --success 99%, it suggests the "
          "last four",
          lexicon.own_hash ? "" : "HASH ");
    for (size_t k = first; k < given.size(); ++k) {
      try {
        numbers.push_back(parse_integer(given[k], 0, ~u64(0)));
      } catch (const Error& error) {
        throw Error("{} {:.100}: {}", names[k - first], printable(given[k]), error.what());
      }
    }
    keyspace = std::make_shared<rainbow::Keyspace>(lexicon.own_hash ? *lexicon.own_hash : hash::Expression(given[0]),
                                                   lexicon.charset(given[first - 1], options.table.folder), numbers[0],
                                                   numbers[1]);
    leading.assign(given.begin(), given.begin() + std::ptrdiff_t(first + 2));
  }

  std::shared_ptr<const rainbow::Keyspace> keyspace;
  std::vector<u64> numbers;
  std::vector<std::string> leading;  // as typed, up to MAX
};

int suggest(const Options& options, const MakeOperands& operands) {
  const std::vector<u64>& numbers = operands.numbers;
  const std::vector<rainbow::TableSpec> tables = suggest_tables(
      operands.keyspace, *options.table.success, options.table.perfect, numbers.size() > 2 ? numbers[2] : 0,
      numbers.size() > 3 ? std::optional(numbers[3]) : std::nullopt);
  const TablePlan plan(tables[0], tables.size(), options.table.perfect,
                       device::choose_devices(options.devices).devices);
  std::vector<Json> objects;
  for (const rainbow::TableSpec& spec : tables) {
    std::vector<std::string> words = {"quern", "table", "make"};
    words.insert(words.end(), operands.leading.begin(), operands.leading.end());
    for (const u64 number : {u64(spec.index), u64(spec.length), spec.chains, u64(0)})
      words.push_back(std::to_string(number));
    for (const std::vector<std::string>& option : options.given)
      if (option[0] != "--success" && option[0] != "--json" && option[0] != "--dry-run")
        words.insert(words.end(), option.begin(), option.end());
    Json& object = objects.emplace_back().integer("index", spec.index).integer("length", spec.length);
    object.count("chains", spec.chains).text("command", quote_for_a_shell(words));
    if (!options.json) print(quote_for_a_shell(words));
  }
  if (options.json) print(plan.json().list("tables", objects));
  flush_results();
  if (!options.quiet) tell("in all, " + plan.describe());
  return finished(options);
}

}  // namespace

int make_table(const Options& options) {
  const MakeOperands operands(options);
  if (options.table.success) return suggest(options, operands);
  const std::vector<u64>& numbers = operands.numbers;
  const rainbow::TableSpec spec =
      table_spec(operands.keyspace, numbers[2], numbers[3], numbers[4], std::to_string(numbers[5]));
  first_start(spec);
  if (const u64 stride = divide_up<u64>(spec.steps(), rainbow::positions_an_index); spec.index % stride != 0)
    warn(fmt::format("at this length, tables cover less together unless their indexes are {} apart", stride));

  Options settled = options;
  settled.devices = table_devices(options, *spec.keyspace, double(spec.chains) * spec.steps());
  if (options.table.is_dry_run) {
    const TablePlan plan(spec, 1, options.table.perfect, device::choose_devices(settled.devices).devices);
    print(options.json ? plan.json().str() : plan.describe());
    return finished(options);
  }

  std::optional<rainbow::TableDraft> draft;
  if (!options.mpi || network().rank() == 0)
    draft.emplace(spec, options.table.folder, options.table.perfect, options.run.fresh);
  rainbow::MakeTableJob job(spec, options.table.folder, draft ? &*draft : nullptr, options.max_memory);
  settled.run.jobs_folder = jobs_folder();
  MakePresenter presenter(spec, draft ? &*draft : nullptr, settled);
  return run_long_command(job, settled, presenter);
}

}  // namespace quern::cli
