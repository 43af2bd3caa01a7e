#include "api/candidates.h"
#include "api/hash.h"
#include "base/text.h"
#include "keyspace/sentences.h"
#include "search/distance.h"
#include "search/near_job.h"
#include "targets/target_line.h"

namespace quern::detail {
namespace {

search::NearGoal goal_of(const v1::Hash& hash, const v1::NearRequest& request) {
  if (request.search.all && !request.within) throw Error("--all needs --within D, to say which candidates to report");
  const hash::Expression& expression = without_salt(hash);
  if (request.within > 8 * expression.digest_bytes())
    throw Error("--within is more than the {} bits of {}", 8 * expression.digest_bytes(), expression.name());
  return {expression, targets::parse_digest(request.target, expression), request.within, request.search.all};
}

keyspace::SentenceRules rules_of(const v1::NearRequest& request) {
  const std::vector<Path>& files = request.search.word_files;
  const auto [words, suffix] = *request.sentences;
  if (files.empty()) throw Error("give --words FILE for sentences, or a pattern such as 'fig?d?d?d'");
  if (files.size() > 1) throw Error("sentences draw on one --words FILE; join the lists into one");
  if (words == 0 || words > keyspace::max_sentence_words || suffix > keyspace::longest_suffix)
    throw Error("a sentence has from 1 to {} words, and a suffix of up to {} characters", keyspace::max_sentence_words,
                keyspace::longest_suffix);
  return {keyspace::read_dictionary(files[0]), words, suffix};
}

v1::Hit near_hit(const search::NearHit& hit) { return {hit.candidate, to_hex(hit.digest), 0, hit.distance}; }

search::NearJob near_job(const v1::Hash& hash, const v1::NearRequest& request, PublicRun& run, v1::Skipped& skipped) {
  const search::NearGoal goal = goal_of(hash, request);
  search::KeyspaceSlice slice{.shard = run.shard()};
  if (!request.sentences) {
    const auto attack = open_candidates(request_of(request.search, run), run, [&](const keyspace::Attack& one) {
      return run.would_resume(search::NearJob(goal, one.space(), slice));
    });
    add_skipped(*attack, skipped);
    return {goal, attack->space(), slice, run.options().max_memory};
  }
  if (has_patterns(request.search))
    throw Error("--count and --suffix shape sentences, so they do not go with a pattern");
  refuse_pattern_options(request.search);
  const auto sentences = std::make_shared<keyspace::SentenceSpace>(rules_of(request));
  if (request.search.word_files[0] == "-") run.settings.jobs_folder.reset();
  slice.starts_anywhere = true;
  fix_start(slice.range = range_of(request.search.skip, request.search.limit), run);
  return {goal, sentences, slice, run.options().max_memory};
}

}  // namespace
}  // namespace quern::detail

namespace quern::v1 {

NearOutcome nearest(const Hash& hash, const NearRequest& request, const RunOptions& options) {
  NearOutcome outcome;
  detail::PublicRun run(options, outcome, request.events);
  run.guard([&] {
    search::NearJob job = detail::near_job(hash, request, run, outcome.skipped);
    job.deliver_to([&](std::span<const search::NearHit> hits) {
      for (const search::NearHit& hit : hits) {
        if (hit.distance > request.within.value_or(hit.distance)) continue;
        ++outcome.reported;
        report(detail::near_hit(hit), request.search, outcome, run);
      }
    });
    const auto describe = [&] {
      if (!job.best()) return;
      const u32 best = outcome.best.emplace(detail::near_hit(*job.best())).distance;
      const double chance = best == 0 ? 0 : search::chance_within(8 * job.goal().target.size(), best - 1);
      outcome.seconds_to_improve = 1 / (outcome.progress.rate * chance);
    };
    run.run(job, run.open_devices(request.search.devices), {describe});
  });
  return outcome;
}

SearchOutcome nearest(const Hash& hash, std::string_view target, const Search& search, const RunOptions& options) {
  if (search.all) throw Error("Search::all is only for find, and for a NearRequest with `within`");
  return nearest(hash, NearRequest{std::string(target), search}, options);
}

Verdict score_entry(const Hash& hash, const NearRequest& request, std::string_view entry) {
  return detail::at_boundary([&] {
    Verdict verdict{detail::near_hit(detail::goal_of(hash, request).score(Bytes(entry)))};
    if (const auto objection = request.sentences ? detail::rules_of(request).objection(entry) : std::nullopt)
      verdict.objection = "the entry breaks the rules: " + *objection;
    else if (verdict.hit.distance > request.within.value_or(verdict.hit.distance))
      verdict.objection = "the entry is not within that distance";
    return verdict;
  });
}

}  // namespace quern::v1
