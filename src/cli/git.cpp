#include "cli/commands.h"
#include "cli/pow_command.h"
#include "cli/status_text.h"
#include "pow/padded_commit.h"
#include "pow/repository.h"

namespace quern::cli {
namespace {

void print_id(const std::string& id, const Bytes& commit, const pow::Repository& repository, const Options& options) {
  if (!options.json) return print(id);
  print(text_event("hit", id, commit).text("digest", id).text("previous", repository.id()));
}

class Rewriter final : public PowPresenter {
 public:
  Rewriter(const pow::PowJob& job, const pow::Repository& repository, const pow::PaddedCommit& padded,
           const Options& options)
      : PowPresenter(job), repository_(repository), padded_(padded), options_(options) {}

 private:
  void announce(const pow::PowHit& hit) override {
    const Bytes commit = padded_.commit_with(hit.candidate);
    const std::vector<std::string> published = repository_.published_as();
    if (!options_.git.is_dry_run)
      repository_.replace_commit(commit, to_hex(hit.digest),
                                 fmt::format("quern git {}", trim_spaces(options_.operands[0])), warn);
    for (const std::string& ref : published)
      warn(fmt::format("{} keeps the old commit, {}", printable(ref), repository_.id()));
    print_id(to_hex(hit.digest), commit, repository_, options_);
  }

  const pow::Repository& repository_;
  const pow::PaddedCommit& padded_;
  const Options& options_;
};

}  // namespace

int run_git(const Options& options) {
  const pow::Repository repository(options.git.folder, options.git.ref);
  pow::Difficulty difficulty(repository.hash().digest_bytes);
  difficulty.ask_prefix(options.operands[0]);
  if (difficulty.is_met_by(from_hex(repository.id()).value_or(""))) {
    print_id(repository.id(), repository.commit(), repository, options);
    Json done = event("done").text("status", "found");
    if (options.json) print(add_totals(done, {}));
    return exit_ok;
  }
  const pow::PaddedCommit padded(repository.commit(), repository.hash());
  pow::Puzzle puzzle = padded.puzzle(difficulty);
  puzzle.slice.range = options.range;
  puzzle.slice.shard = options.shard.value_or(runner::Shard{});
  pow::PowJob job(std::move(puzzle), pow::Wanted::any, options.max_memory);
  Rewriter rewriter(job, repository, padded, options);
  return run_pow_job(job, options, rewriter);
}

}  // namespace quern::cli
