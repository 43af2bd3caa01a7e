#include <algorithm>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/find_output.h"
#include "cli/long_command.h"
#include "cli/problem.h"
#include "guess/guess_job.h"

namespace quern::cli {
namespace {

class GuessPresenter final : public Presenter {
 public:
  GuessPresenter(guess::GuessJob& job, const targets::Problem& problem, const Options& options)
      : job_(job),
        problem_(problem),
        options_(options),
        min_chance_(options.names.min_chance.value_or(options.json || options.all ? 0 : 0.5)),
        printed_(job.targets().size()) {}

  // Sure answers come as soon as their round is over.
  void print_hits(std::span<const guess::GuessHit>) {
    if (std::exchange(rounds_, job_.rounds()) == job_.rounds()) return;
    for (u32 target = 0; target < printed_.size(); ++target)
      if (chance_of(target) >= std::max(guess::sure_chance, min_chance_)) print_entry(target, 0);
  }

  std::string describe_goal(const runner::Status&) const override {
    return fmt::format("{} of {} likely named", likely(), printed_.size());
  }

  void add_goal(Json& object, const runner::Status&) const override {
    object.integer("targets", printed_.size()).integer("solved", likely());
    object.integer("skipped", problem_.skipped()).integer("skipped_targets", problem_.skipped_targets);
  }

  std::string last_word() const override {
    double expected = 0;
    for (u32 target = 0; target < printed_.size(); ++target) expected += chance_of(target);
    return fmt::format("{}; of all first answers, about {:.0f} should be true", describe_goal({}), expected);
  }

  void print_held_hits(const runner::Status&) override {
    job_.conclude();
    Words order;
    for (u32 target = 0; target < printed_.size(); ++target) order.push_back(target);
    std::ranges::stable_sort(order, std::greater(), [&](u32 target) { return chance_of(target); });
    for (const u32 target : order) {
      const size_t hits = job_.ranking().of(target).size();
      for (size_t i = 0; i < (options_.json || options_.all ? hits : std::min<size_t>(hits, 1)); ++i)
        print_entry(target, i);
    }
  }

  int conclude(runner::Ending ending) override {
    if (problem_.skipped_targets != 0) return exit_no;
    return ending == runner::Ending::exhausted && likely() < printed_.size() ? exit_no : exit_ok;
  }

 private:
  double chance_of(u32 target) const {
    return job_.ranking().of(target).empty() ? 0 : job_.ranking().of(target)[0].chance;
  }

  size_t likely() const {
    size_t count = 0;
    for (u32 target = 0; target < printed_.size(); ++target) count += size_t(chance_of(target) >= 0.5);
    return count;
  }

  void print_entry(u32 target, size_t index) {
    const guess::Ranking::Entry& entry = job_.ranking().of(target)[index];
    const targets::FindHit& hit = entry.hit;
    if (entry.chance < min_chance_) return;
    if (index == 0 && std::exchange(printed_[target], hit.candidate) == hit.candidate) return;
    print(options_.json ? hit_event(job_.targets(), hit, Standing{index, entry.chance}).str()
                        : fmt::format("{},{}{}", job_.targets().spell(target), printable(hit.candidate),
                                      options_.names.shows_chances ? fmt::format(",{:.4f}", entry.chance) : ""));
  }

  guess::GuessJob& job_;
  const targets::Problem& problem_;
  const Options& options_;
  double min_chance_;
  std::vector<Bytes> printed_;  // each target's answer so far
  u32 rounds_ = 0;
};

StringList read_more_words(const std::vector<std::string>& files) {
  StringList words;
  for (const std::string& file : files)
    take_good_lines(file, warn, [&](std::string_view line) {
      const Bytes word = from_printable(trim_spaces(line));
      if (word.size() > guess::longest_name) throw BadLine("a word may have {} bytes", guess::longest_name);
      if (!word.empty()) words.add(word);
    });
  return words;
}

}  // namespace

int run_guess(const Options& options) {
  if (options.range.skip != 0)
    throw Error("--skip does not apply to `guess`; each guess depends on what was found before it");
  const targets::Problem problem = read_problem(options, true);
  guess::GuessJob job(problem.targets, problem.names, read_more_words(options.word_files), options.range.limit,
                      options.max_memory);

  Options settled = options;
  if (!settled.run.seconds && !options.range.limit) settled.run.seconds = 60;
  settled.saves &= options.operands[0] != "-" && std::ranges::count(options.names.known, "-") == 0;
  GuessPresenter presenter(job, problem, options);
  return run_long_command(job, settled, presenter);
}

}  // namespace quern::cli
