#include <set>

#include "api/result_store.h"
#include "api/table.h"
#include "base/in_parallel.h"
#include "rainbow/check.h"
#include "rainbow/lookup_job.h"

namespace quern::detail {
namespace {

// A bad file in a folder is passed over with a warning, so that it does not shut out the good ones.
rainbow::TableFiles open_tables(const v1::TableFiles& files, PublicRun& run) {
  const rainbow::TableLexicon lexicon = lexicon_of(files);
  rainbow::TableFiles tables;
  std::set<std::string> hashes;
  for (const Path& named : files.paths) {
    for (const Path& path : table_paths(named)) {
      try {
        rainbow::TableSpec spec = lexicon.spec_of(path);
        const std::string hash = spec.keyspace->hash().name();
        if (lexicon.own_hash && hash != lexicon.own_hash->name()) continue;
        tables.push_back(std::make_shared<rainbow::TableFile>(path, std::move(spec)));
        hashes.insert(hash);
      } catch (const Error& error) {
        if (path == named) throw;
        run.on_warning(fmt::format("a file is passed over: {}", error.what()));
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
void warn_of_odd_tables(const rainbow::TableLookupJob& job, const Warn& warn) {
  std::vector<std::optional<std::string>> problems(job.families().size());
  in_parallel(problems.size(), [&](size_t k) {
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
}  // namespace quern::detail

namespace quern::v1 {

FindOutcome find_in_tables(const LookupRequest& request, const RunOptions& options) {
  FindOutcome outcome;
  detail::PublicRun run(options, outcome, request.events);
  run.guard([&] {
    const rainbow::TableFiles tables = detail::open_tables(request.tables, run);
    const rainbow::Keyspace& keyspace = *tables[0]->spec().keyspace;
    targets::ProblemRequest wanted = detail::request_of(keyspace.hash(), request.targets);
    wanted.only_whole = true;
    const targets::Problem problem = read_problem(wanted, run, outcome);
    rainbow::TableLookupJob job(problem.targets, tables, options.max_memory);
    detail::warn_of_odd_tables(job, run.warn());

    detail::ResultStore store(request.results, *problem.targets, std::nullopt, run, [&](Hit hit) {
      if (request.on_hit) run.call([&] { request.on_hit(hit); });
      outcome.hits.push_back(std::move(hit));
    });
    store.tell_of_known();
    std::vector<targets::FindHit> known = store.take_known();
    const double steps = known.size() == outcome.targets ? 0 : 2 * job.size().get_d();
    job.set_known_hits(std::move(known));
    job.deliver_to([&](std::span<const targets::FindHit> hits) {
      for (const targets::FindHit& hit : hits) store.add(hit);
      store.flush();
    });
    run.run(job, run.open_devices(detail::table_devices(request.devices, options, keyspace, steps)),
            {[&] { outcome.solved = job.solved(); }});
  });
  return outcome;
}

}  // namespace quern::v1
