#include <algorithm>

#include "api/hash.h"
#include "api/result_store.h"
#include "base/line_file.h"
#include "base/text.h"
#include "guess/guess_job.h"

namespace quern::detail {
namespace {

class NameGuesser {
 public:
  NameGuesser(const v1::GuessRequest& request, const v1::RunOptions& options)
      : request_(request), run_(options, outcome_, request.events) {}

  v1::GuessOutcome guess(const hash::Expression& hash) {
    run_.guard([&] {
      targets::Problem problem = read_names(hash);
      const std::optional<Big> limit = count_in(request_.limit, "limit");
      if (!run_.settings.seconds && !limit) run_.settings.seconds = 60;
      if (!request_.outfile.empty()) open_outfile();
      job_.emplace(problem.targets, guess::Knowledge{std::move(problem.names), read_words(), request_.patterns}, limit,
                   run_.options().max_memory);
      answers_.resize(outcome_.targets);
      job_->on_answers = [this] { report_sure(); };
      job_->note = run_.note();
      run_.run(*job_, run_.open_devices(request_.devices), {[&] { describe(); }, [&] { return report_rest(), true; }});
    });
    return std::move(outcome_);
  }

 private:
  targets::Problem read_names(const hash::Expression& hash) {
    if (run_.options().shard || run_.options().mpi)
      throw Error("each guess depends on what was found before it, so guesses cannot be shared out");
    targets::ProblemRequest wanted = request_of(hash, request_.targets);
    wanted.known = request_.known;
    wanted.has_names = true;
    targets::Problem problem = read_problem(wanted, run_, outcome_);
    add_known_names(problem, request_.known_names);
    if (problem.names.size() == 0)
      throw Error("{}; give a list of names with --known", wanted.known.empty()
                                                               ? "there are no names to learn from"
                                                               : name_of(wanted.known[0]) + " has no names");
    return problem;
  }

  StringList read_words() {
    StringList words;
    for (const Path& file : request_.word_files) {
      if (!is_file_on_disk(file)) run_.settings.jobs_folder.reset();
      outcome_.skipped.words += take_good_lines(file, run_.warn(), [&](std::string_view line) {
        const Bytes word = from_printable(trim_spaces(line));
        if (word.size() > guess::longest_name) throw BadLine("a word may have {} bytes", guess::longest_name);
        if (!word.empty()) words.add(word);
      });
    }
    return words;
  }

  void open_outfile() {
    if (const auto obstacle = why_not_appendable(request_.outfile)) throw Error("{}", *obstacle);
    if (outfile_.emplace(request_.outfile, owner_only, run_.is_stopped()).is_regular())
      for_each_line_of(request_.outfile, [&](std::string_view line, size_t) { earlier_lines_.add(line); });
  }

  double chance_of(u32 target) const { return job_->answers()[target].chance; }

  void describe() {
    outcome_.solved = 0;
    outcome_.expected_true = 0;
    for (u32 target = 0; target < answers_.size(); ++target) {
      outcome_.solved += size_t(chance_of(target) >= 0.5);
      outcome_.expected_true += chance_of(target);
    }
  }

  // As soon as their round is over.
  void report_sure() {
    for (u32 target = 0; target < answers_.size(); ++target)
      if (chance_of(target) >= guess::sure_chance) report(job_->answers()[target], 0);
    flush();
  }

  void report_rest() {
    const guess::Ranking& ranking = job_->conclude();
    Words order;
    for (u32 target = 0; target < answers_.size(); ++target) order.push_back(target);
    std::ranges::stable_sort(order, std::greater(), [&](u32 target) { return chance_of(target); });
    for (const u32 target : order) {
      const std::vector<guess::Ranking::Entry>& entries = ranking.of(target);
      for (size_t i = 0; i < (request_.all ? entries.size() : std::min<size_t>(entries.size(), 1)); ++i)
        report({entries[i].hit, entries[i].chance}, i);
    }
    flush();
  }

  void report(const guess::Answer& answer, size_t index) {
    if (answer.chance < request_.min_chance) return;
    if (index == 0 && std::exchange(answers_[answer.hit.target], answer.hit.candidate) == answer.hit.candidate) return;
    v1::Hit& hit = outcome_.hits.emplace_back(describe_hit(job_->targets(), answer.hit));
    hit.rank = index + 1;
    hit.chance = answer.chance;
    hit.line = fmt::format("{},{}", hit.target_text, printable(hit.text));
    if (request_.line_has_chance) hit.line += fmt::format(",{:.4f}", hit.chance);
  }

  void flush() {
    const std::span<const v1::Hit> news =
        std::span(outcome_.hits).subspan(std::exchange(flushed_, outcome_.hits.size()));
    Bytes lines;
    for (const v1::Hit& hit : news)
      if (outfile_ && !earlier_lines_.find(hit.line)) lines.append(hit.line) += '\n';
    if (!lines.empty()) run_.call([&] { outfile_->append(lines); });
    for (const v1::Hit& hit : news)
      if (request_.on_hit) run_.call([&] { request_.on_hit(hit); });
  }

  const v1::GuessRequest& request_;
  v1::GuessOutcome outcome_;
  PublicRun run_;
  std::optional<guess::GuessJob> job_;
  std::vector<Bytes> answers_;  // each target's so far
  size_t flushed_ = 0;
  std::optional<LineFile> outfile_;
  StringSet earlier_lines_;
};

}  // namespace
}  // namespace quern::detail

namespace quern::v1 {

GuessOutcome guess_names(const Hash& hash, const GuessRequest& request, const RunOptions& options) {
  if (hash.is_stored()) throw quern::Error("guess is for the hashes of names; `find` searches stored password hashes");
  return detail::NameGuesser(request, options).guess(detail::inner(hash));
}

}  // namespace quern::v1
