#include "base/text.h"
#include "cli/long_command.h"
#include "cli/search_options.h"

namespace quern::cli {
namespace {

Summary summarize_nearing(const NearOutcome& outcome) {
  Summary summary;
  add_skipped(summary.keys, outcome.skipped);
  const std::optional<Hit>& best = outcome.best;
  if (!best) return summary;
  summary.goal = fmt::format("best {}, next in ~{}", best->distance, describe_seconds(outcome.seconds_to_improve));
  summary.keys.integer("best", best->distance).text("best_text", best->text);
  summary.keys.number("seconds_to_improve", outcome.seconds_to_improve);
  summary.last_word = fmt::format("best: distance {}: {}", best->distance, printable(best->text));
  return summary;
}

class NearCommand final : public LongCommand {
  Options options() override {
    Search& search = request_.search;
    return Options{
               {"", "--phrase", "TEXT", "get near the digest of this text", store(phrase_)},
               {"", "--target", "HEX", "get near this digest", store(request_.target)},
               {"", "--count", "N", "words in a sentence (12)", store(sentences_.words, integer_in<size_t>(1, 256))},
               {"", "--suffix", "N", "most characters in a sentence's suffix (5)",
                store(sentences_.longest_suffix, integer_in<size_t>(0, 64))},
               {"", "--within", "D", "stop at a candidate this many bits away, or fewer",
                store(request_.within, integer_in<unsigned>(0, 65536))},
               {"", "--score", "ENTRY", "print one entry's distance; with --words, check its form", store(entry_)}} +
           all_options(search.all) + hash_.options() + pattern_options(search) +
           range_options(search.skip, search.limit) + seed_options() + shard_options() + mpi_options() + work_options();
  }

  std::string line_of(const Hit& hit) const {
    if (!json_) return fmt::format("{}\t{}\t{}", hit.distance, hit.digest, printable(hit.text));
    return text_event("hit", hit.text, hit.text).text("digest", hit.digest).integer("distance", hit.distance).str();
  }

  int run() override {
    if (phrase_.has_value() == arguments.has("--target")) throw Error("give either --phrase TEXT or --target HEX");
    const Hash hash = hash_.get().value_or(Hash("sha1"));
    if (phrase_) request_.target = hash.digest(*phrase_);
    Search& search = request_.search;
    if (entry_) {
      if (!operands().empty()) throw Error("--score takes one entry; put quotes around it");
      if (!search.word_files.empty()) request_.sentences = sentences_;
      const Verdict verdict = score_entry(hash, request_, from_printable(*entry_));
      return report_check(line_of(verdict.hit), verdict.objection);
    }
    if (operands().empty() || arguments.has("--count") || arguments.has("--suffix")) request_.sentences = sentences_;
    search.attack->operands = operands();
    search.attack->only_patterns = true;
    search.devices = devices_;
    search.collects_hits = false;
    search.on_hit = [this](const Hit& hit) { print(line_of(hit)); };
    request_.events = events(summarize_nearing);
    return run_long([&] {
      const NearOutcome outcome = nearest(hash, request_, run_);
      if (outcome.reported != 0 || (!request_.within && outcome.ending == Ending::time)) return exit_ok;
      return outcome.ending == Ending::time ? exit_time : exit_no;
    });
  }

  HashChoice hash_;
  NearRequest request_;
  Sentences sentences_;
  std::optional<std::string> phrase_, entry_;
};

}  // namespace

const CommandEntry near_entry{"near",
                              "(--phrase TEXT | --target HEX) (--words FILE | PATTERN...)",
                              "Find the digest that is the fewest bits from a target (SHA-1 by default).",
                              "quern near --phrase 'grind exceeding small' '?l?{1,9}' --time 10s",
                              0,
                              any_number,
                              make<NearCommand>};

}  // namespace quern::cli
