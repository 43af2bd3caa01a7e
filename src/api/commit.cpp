#include "api/candidates.h"
#include "api/pow_run.h"
#include "base/text.h"
#include "pow/padded_commit.h"
#include "pow/repository.h"

namespace quern::v1 {

CommitOutcome vanity_commit(const CommitRequest& request, const RunOptions& options) {
  CommitOutcome outcome;
  detail::PublicRun run(options, outcome, request.events);
  run.guard([&] {
    const pow::Repository repository(request.repository, request.ref);
    outcome.previous_id = repository.id();
    pow::Difficulty difficulty(repository.hash().digest_bytes);
    difficulty.ask_prefix(request.prefix);
    if (difficulty.is_met_by(from_hex(repository.id()).value_or(""))) {
      outcome.hits = {{repository.commit(), repository.id()}};
      return run.end_at_once(Ending::found);
    }
    const pow::PaddedCommit padded(repository.commit(), repository.hash());
    pow::Puzzle puzzle = padded.puzzle(difficulty);
    puzzle.slice.shard = run.shard();
    fix_start(puzzle.slice.range = detail::range_of(request.skip, request.limit), run);
    pow::PowJob job(std::move(puzzle), pow::Wanted::any, options.max_memory);

    const auto describe = [&](const pow::PowHit& hit) {
      return Hit{padded.commit_with(hit.candidate), to_hex(hit.digest)};
    };
    run_pow_job(job, request.devices, run, outcome, describe, [&](const pow::PowHit& found) {
      const Hit hit = describe(found);
      const std::vector<std::string> published = repository.published_as();
      if (!request.dry_run)
        repository.replace_commit(hit.text, hit.digest, fmt::format("quern git {}", trim_spaces(request.prefix)),
                                  run.warn());
      for (const std::string& ref : published)
        run.on_warning(fmt::format("{} keeps the old commit, {}", printable(ref), repository.id()));
      outcome.hits = {hit};
    });
  });
  return outcome;
}

}  // namespace quern::v1
