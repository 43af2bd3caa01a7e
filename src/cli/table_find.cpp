#include <algorithm>
#include <set>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/find_output.h"
#include "cli/long_command.h"
#include "cli/problem.h"
#include "cli/table.h"
#include "rainbow/check.h"
#include "rainbow/in_parallel.h"
#include "rainbow/lookup_job.h"

namespace quern::cli {
namespace {

class LookupPresenter final : public Presenter {
 public:
  LookupPresenter(const rainbow::TableLookupJob& job, FindOutput& output, size_t skipped)
      : job_(job), output_(output), skipped_(skipped) {}

  void print_hits(std::span<const targets::FindHit> hits) {
    for (const targets::FindHit& hit : hits) output_.add_hit(hit);
    output_.flush();
  }

  std::string describe_goal(const runner::Status&) const override { return last_word(); }
  std::string last_word() const override {
    return fmt::format("{} of {} solved", job_.solved(), job_.targets()->size());
  }

  void add_goal(Json& object, const runner::Status&) const override {
    object.integer("targets", job_.targets()->size()).integer("solved", job_.solved());
    object.integer("skipped", skipped_).integer("skipped_targets", skipped_);
  }

  int conclude(runner::Ending ending) override {
    return job_.goal_met() && skipped_ == 0 ? exit_ok : ending == runner::Ending::time ? exit_time : exit_no;
  }

 private:
  const rainbow::TableLookupJob& job_;
  FindOutput& output_;
  size_t skipped_;
};

// A bad file in a folder is passed over with a warning, so that it does not shut out the good ones.
rainbow::TableFiles open_tables(const Options& options) {
  const rainbow::TableLexicon lexicon = table_lexicon(options);
  rainbow::TableFiles tables;
  std::set<std::string> hashes;
  for (const std::string& operand : std::span(options.operands).subspan(1)) {
    for (const Path& path : table_paths(operand)) {
      try {
        rainbow::TableSpec spec = lexicon.spec_of(path);
        const std::string hash = spec.keyspace->hash().name();
        if (lexicon.own_hash && hash != lexicon.own_hash->name()) continue;
        tables.push_back(std::make_shared<rainbow::TableFile>(path, std::move(spec)));
        hashes.insert(hash);
      } catch (const Error& error) {
        if (path == operand) throw;
        warn(fmt::format("a file is passed over: {}", error.what()));
      }
    }
  }
  if (tables.empty())
    throw Error("there is no usable table{}", lexicon.own_hash ? " for " + lexicon.own_hash->name() : "");
  if (hashes.size() > 1)
    throw Error("there are tables for both {} and {}; say with -m which hash the targets have", *hashes.begin(),
                *hashes.rbegin());
  return tables;
}

// With a wrong name or charset, a search would just find nothing.
void warn_of_odd_tables(const rainbow::TableLookupJob& job) {
  std::vector<std::optional<std::string>> problems(job.families().size());
  rainbow::in_parallel(problems.size(), [&](size_t k) {
    const rainbow::TableFile& table = *job.families()[k].tables[0];
    problems[k] = rainbow::check_chain(table, table.spec().chains / 2);
  });
  for (size_t k = 0; k < problems.size(); ++k) {
    const rainbow::TableFiles& tables = job.families()[k].tables;
    if (problems[k]) warn(fmt::format("{}: {}", name_of(tables[0]->path()), *problems[k]));
    for (const auto& table : tables)
      if (!table->seems_sorted() && table->spec().chains > 10000000)
        warn(name_of(table->path()) + " is not sorted, so all of it must be read; `quern table sort` spares that");
  }
}

}  // namespace

int find_in_tables(const Options& options) {
  const rainbow::TableFiles tables = open_tables(options);
  const rainbow::Keyspace& keyspace = *tables[0]->spec().keyspace;
  const targets::Problem problem = read_whole_targets(options, keyspace.hash());
  const auto& targets = problem.targets;
  rainbow::TableLookupJob job(targets, tables, options.max_memory);
  warn_of_odd_tables(job);

  const std::optional<Path> potfile = chosen_potfile(options);
  std::vector<targets::FindHit> known = hits_in_potfile(potfile, *targets);
  FindOutput output(options, *targets, potfile, known);
  tell_what_the_potfile_solves(known, *targets, options);

  Options settled = options;
  settled.devices = table_devices(options, keyspace, known.size() == targets->size() ? 0 : 2 * job.size().get_d());
  settled.saves &= !names_a_pipe(options.operands[0]);
  job.set_known_hits(std::move(known));
  LookupPresenter presenter(job, output, problem.skipped_targets);
  return run_long_command(job, settled, presenter);
}

}  // namespace quern::cli
