#include "base/text.h"
#include "cli/attack.h"
#include "cli/commands.h"
#include "cli/long_command.h"
#include "keyspace/sentences.h"
#include "search/distance.h"
#include "search/near_job.h"

namespace quern::cli {
namespace {

std::string hit_line(const search::NearHit& hit, bool json) {
  if (!json) return fmt::format("{}\t{}\t{}", hit.distance, to_hex(hit.digest), printable(hit.candidate));
  return text_event("hit", hit.candidate, hit.candidate)
      .text("digest", to_hex(hit.digest))
      .integer("distance", hit.distance)
      .str();
}

class NearPresenter final : public Presenter {
 public:
  NearPresenter(const search::NearJob& job, bool json) : job_(job), json_(json) {}

  void print_hits(std::span<const search::NearHit> hits) {
    for (const search::NearHit& hit : hits) {
      if (hit.distance > job_.goal().within.value_or(hit.distance)) continue;
      print(hit_line(hit, json_));
      ++hits_;
    }
  }

  std::string describe_goal(const runner::Status& status) const override {
    if (!job_.best()) return "";
    const std::string best =
        fmt::format("best {}, next in ~{}", job_.best()->distance, describe_seconds(seconds_to_improve(status)));
    return job_.goal().all ? fmt::format("{} hits, {}", hits_, best) : best;
  }

  void add_goal(Json& object, const runner::Status& status) const override {
    if (job_.best())
      object.integer("best", job_.best()->distance)
          .text("best_text", job_.best()->candidate)
          .number("seconds_to_improve", seconds_to_improve(status));
  }

  std::string last_word() const override {
    if (!job_.best()) return "";
    return fmt::format("best: distance {}: {}", job_.best()->distance, printable(job_.best()->candidate));
  }

  int conclude(runner::Ending ending) override {
    if (hits_ != 0 || (!job_.goal().within && ending == runner::Ending::time)) return exit_ok;
    return ending == runner::Ending::time ? exit_time : exit_no;
  }

 private:
  double seconds_to_improve(const runner::Status& status) const {
    const u32 best = job_.best() ? job_.best()->distance : 0;
    return 1 / (status.rate * (best == 0 ? 0 : search::chance_within(8 * job_.goal().target.size(), best - 1)));
  }

  const search::NearJob& job_;
  bool json_;
  u64 hits_ = 0;
};

search::NearGoal goal_of(const Options& options) {
  if (options.phrase.has_value() == options.target.has_value())
    throw Error("give either --phrase TEXT or --target HEX");
  if (options.all && !options.within) throw Error("--all needs --within D, to say which candidates to report");
  const hash::Expression hash = unsalted_hash_of(options, hash::Expression("sha1"));
  if (options.within > 8 * hash.digest_bytes())
    throw Error("--within is more than the {} bits of {}", 8 * hash.digest_bytes(), hash.name());
  return {hash,
          options.target ? targets::parse_digest(*options.target, hash) : hash.reference(options.phrase.value_or("")),
          options.within, options.all};
}

keyspace::SentenceRules rules_of(const Options& options) {
  if (options.word_files.empty()) throw Error("give --words FILE for sentences, or a pattern such as 'fig?d?d?d'");
  if (options.word_files.size() > 1) throw Error("sentences draw on one --words FILE; join the lists into one");
  keyspace::SentenceRules rules{keyspace::read_dictionary(options.word_files[0])};
  rules.words = options.count.value_or(rules.words);
  rules.suffix = options.suffix.value_or(rules.suffix);
  return rules;
}

int score_entry(const Options& options, const search::NearGoal& goal, const Bytes& entry) {
  if (!options.operands.empty()) throw Error("--score takes one entry; put quotes around it");
  const search::NearHit hit = goal.score(entry);
  auto objection = options.word_files.empty() ? std::nullopt : rules_of(options).objection(entry);
  if (objection) objection = "the entry breaks the rules: " + *objection;
  if (!objection && hit.distance > goal.within.value_or(hit.distance))
    objection = "the entry is not within that distance";
  return report_check(hit_line(hit, options.json), objection, options);
}

}  // namespace

int run_near(const Options& options) {
  const search::NearGoal goal = goal_of(options);
  if (options.score) return score_entry(options, goal, from_printable(*options.score));

  search::KeyspaceSlice slice{.shard = options.shard.value_or(runner::Shard{})};
  std::shared_ptr<keyspace::Space> space;
  if (options.operands.empty()) {
    refuse_sets(options);
    space = std::make_shared<keyspace::SentenceSpace>(rules_of(options));
    slice.starts_anywhere = true;
    slice.range = options.range;
  } else {
    if (options.count || options.suffix)
      throw Error("--count and --suffix shape sentences, so they do not go with a pattern");
    const auto is_saved = [&](const keyspace::Attack& attack) {
      return would_resume(search::NearJob(goal, attack.space(), slice), options);
    };
    space = attack_for(plain_request(options), options, is_saved)->space();
  }
  search::NearJob job(goal, space, slice, options.max_memory);
  NearPresenter presenter(job, options.json);
  return run_long_command(job, slice.starts_anywhere ? with_fixed_start(options) : options, presenter);
}

}  // namespace quern::cli
