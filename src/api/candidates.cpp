#include "api/candidates.h"

#include <algorithm>

#include "runner/job_store.h"

namespace quern::detail {
namespace {

void add_attack(const v1::Attack& attack, keyspace::AttackRequest& request) {
  if (const unsigned mode = attack.mode.value_or(0); mode > 7 || (0b11001011 >> mode & 1) == 0)
    throw Error("quern has hashcat's attack modes 0, 1, 3, 6 and 7");
  request.mode = attack.mode;
  request.operands = attack.operands;
  request.is_plain = attack.only_patterns;
  request.sets = attack.sets;
  request.left_rule = attack.left_rule;
  request.right_rule = attack.right_rule;
  request.increment = keyspace::Increment(attack.increment);
  request.increment_min = attack.increment_min;
  request.increment_max = attack.increment_max;
  request.hex_charset = attack.hex_sets;
  request.hex_words = attack.hex_words;
  request.decodes_words = attack.decodes_words;
}

// Looking for a checkpoint of the first release takes a second reading of the lists, so it needs a reason.
bool may_be_saved(const keyspace::AttackRequest& request, const PublicRun& run) {
  if (!run.options().job_id.empty()) return true;
  if (!run.settings.jobs_folder || run.settings.fresh) return false;
  std::vector<std::string> files = request.word_files;
  std::ranges::copy_if(request.operands, std::back_inserter(files), is_file_on_disk);
  return std::ranges::any_of(runner::saved_jobs(*run.settings.jobs_folder), [&](const runner::SavedJob& job) {
    if (!job.checkpoint) return false;
    const std::vector<std::string>& saved = job.checkpoint->invocation.arguments;
    return saved.empty() || std::ranges::all_of(files, [&](const Path& file) {
             return std::ranges::any_of(saved,
                                        [&](const auto& one) { return one.ends_with(file.filename().string()); });
           });
  });
}

}  // namespace

keyspace::Range range_of(const std::string& skip, const std::string& limit) {
  return {count_in(skip, "skip").value_or(0), count_in(limit, "limit")};
}

keyspace::AttackRequest request_of(const v1::Search& search, PublicRun& run) {
  keyspace::AttackRequest request{
      .rule_files = search.rule_files, .range = range_of(search.skip, search.limit), .typos = search.typos};
  if (search.next_word)
    request.next_word = [&](std::string& word) {
      bool has_word = false;
      run.call([&] { has_word = search.next_word(word); });
      return has_word;
    };
  if (search.attack) {
    if (!search.patterns.empty() || !search.sets.empty()) throw Error("an Attack takes the place of patterns and sets");
    request.word_files.assign(search.word_files.begin(), search.word_files.end());
    add_attack(*search.attack, request);
    return request;
  }
  if (search.patterns.empty() && search.word_files.empty() && !search.next_word)
    throw Error("a Search needs patterns or word files");
  if (search.sets.size() > request.sets.size()) throw Error("a Search may have 8 sets");
  request.mode = 0;
  request.patterns = search.patterns;
  request.sets_may_name_files = false;
  std::ranges::copy(search.sets, request.sets.begin());
  for (const Path& path : search.word_files) request.word_files.push_back(std::filesystem::absolute(path));
  return request;
}

std::unique_ptr<keyspace::Attack> open_candidates(keyspace::AttackRequest request, PublicRun& run,
                                                  const keyspace::IsSaved& is_saved) {
  if (std::ranges::count(request.word_files, "-") != 0) run.settings.jobs_folder.reset();
  const bool looks = is_saved && may_be_saved(request, run);
  auto attack = open_attack(std::move(request), run.warn(), run.note(), looks ? is_saved : nullptr);
  if (!attack->can_be_read_again()) run.settings.jobs_folder.reset();
  return attack;
}

void add_skipped(const keyspace::Attack& attack, v1::Skipped& skipped) {
  const keyspace::SkipCounts counts = attack.skipped();
  skipped = {skipped.targets, skipped.names, counts.words, counts.rules, counts.masks, counts.files};
}

bool has_patterns(const v1::Search& search) {
  return !search.patterns.empty() || (search.attack && !search.attack->operands.empty());
}

void refuse_pattern_options(const v1::Search& search) {
  if (!search.sets.empty() || (search.attack && (search.attack->hex_sets || search.attack->sets != v1::Attack().sets)))
    throw Error("the sets -1 to -8 and --hex-charset are for patterns, and there is none");
  if (!search.rule_files.empty() || search.next_word) throw Error("rules and your own words need patterns");
}

void fix_start(const keyspace::Range& range, PublicRun& run) {
  if (range.skip != 0 || range.limit) run.settings.seed = run.settings.seed.value_or(0);
}

void report(v1::Hit&& hit, const v1::Search& search, v1::SearchOutcome& outcome, PublicRun& run) {
  if (search.on_hit) run.call([&] { search.on_hit(hit); });
  if (search.collects_hits) outcome.hits.push_back(std::move(hit));
}

}  // namespace quern::detail

namespace quern::v1 {

Count list_candidates(const Search& search, const std::function<void(std::string_view)>& visit,
                      const RunOptions& options) {
  Count count;
  Outcome outcome;
  detail::PublicRun run(options, outcome);
  std::unique_ptr<keyspace::Attack> attack;
  run.guard([&] {
    attack = open_candidates(request_of(search, run), run);
    count.candidates = attack->space()->size().get_str();
    detail::add_skipped(*attack, count.skipped);
  });
  if (visit) attack->list_all(visit);
  return count;
}

}  // namespace quern::v1
