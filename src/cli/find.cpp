#include <algorithm>

#include "base/text.h"
#include "cli/attack.h"
#include "cli/commands.h"
#include "cli/controls.h"
#include "cli/find_output.h"
#include "cli/long_command.h"
#include "cli/problem.h"
#include "guess/ranking.h"
#include "search/find_job.h"

namespace quern::cli {
namespace {

class FindPresenter final : public Presenter {
 public:
  // With a ranking, hits are held until the end.
  FindPresenter(const search::FindJob& job, const targets::Problem& problem, const keyspace::Attack& attack,
                FindOutput& output, const Options& options, guess::Ranking* ranking)
      : job_(job), problem_(problem), attack_(attack), output_(output), options_(options), ranking_(ranking) {}

  void print_hits(std::span<const targets::FindHit> hits) {
    for (const targets::FindHit& hit : hits) ranking_ != nullptr ? ranking_->add(hit) : output_.add_hit(hit);
    output_.flush();
  }

  void print_held_hits(const runner::Status& status) override {
    if (ranking_ == nullptr) return;
    ranking_->rank(status.tested.get_d());
    for (u32 target = 0; target < job_.targets().size(); ++target)
      for (size_t index = 0; const guess::Ranking::Entry& entry : ranking_->of(target))
        if (entry.chance >= options_.names.min_chance.value_or(0))
          output_.add_hit(entry.hit, {}, Standing{index++, entry.chance});
    output_.flush();
    if (ranking_->dropped() != 0) warn(fmt::format("the {} least likely hits are left out", ranking_->dropped()));
  }

  std::string describe_goal(const runner::Status& status) const override {
    const std::string solved = fmt::format("{} of {} solved", job_.solved(), job_.targets().size());
    if (2 * job_.hashed() >= status.tested) return solved;
    return fmt::format("{} hashed, {}", trim_spaces(with_si_prefix(job_.hashed().get_d())), solved);
  }

  void add_goal(Json& object, const runner::Status&) const override {
    object.integer("targets", job_.targets().size()).integer("solved", job_.solved());
    add_skipped(object, attack_.skipped(), problem_.skipped()).integer("skipped_targets", problem_.skipped_targets);
    if (job_.uses_mitm()) object.count("hashed", job_.hashed());
  }

  std::string last_word() const override { return describe_goal({}); }

  int conclude(runner::Ending ending) override {
    is_over = ending != runner::Ending::time;
    if (job_.solved() == job_.targets().size()) return problem_.skipped_targets == 0 ? exit_ok : exit_no;
    return is_over ? exit_no : options_.all && job_.solved() != 0 ? exit_ok : exit_time;
  }

  bool is_over = false;

 private:
  const search::FindJob& job_;
  const targets::Problem& problem_;
  const keyspace::Attack& attack_;
  FindOutput& output_;
  const Options& options_;
  guess::Ranking* ranking_;
};

// A chance hit is a true collision, but seldom the text that was meant, and in a potfile it would hide that text.
std::optional<Path> potfile_for(const Options& options, const targets::Targets& targets, const Big& candidates) {
  // No search gets through more than 2^64 candidates, whatever its space.
  const double by_chance = double(at_most(candidates, ~u64(0))) * targets.chance_of_a_hit();
  if (targets.min_bits() <= 40 || by_chance >= 0.001) {
    warn(fmt::format("with only {} bits to match, expect hits by chance{}; the potfile is not used", targets.min_bits(),
                     by_chance >= 1 ? fmt::format(" (about {:.2g})", by_chance) : ""));
    return std::nullopt;
  }
  return chosen_potfile(options);
}

void warn_of_a_flood(const targets::Targets& targets, const Big& candidates) {
  const double hits = std::min(candidates, Big(Big(1) << 1000)).get_d() * targets.chance_of_a_hit();
  if (hits >= 1e9)
    warn(
        fmt::format("--all would print about {:.2g} collisions, which is billions or more; narrow the pattern, "
                    "rank them with --known, or set --time",
                    hits));
}

int show(const Options& options, const targets::Targets& targets) {
  if (options.find.show && options.find.left) throw Error("give either --show or --left");
  const std::optional<Path> potfile = potfile_for(options, targets, 0);
  std::vector<targets::FindHit> known = hits_in_potfile(potfile, targets);
  std::ranges::sort(known, {}, &targets::FindHit::target);
  FindOutput output(options, targets, std::nullopt, known);
  targets.for_each_line([&](u32 target, std::string_view name) {
    const auto user = targets.syntax().username ? std::optional(name) : std::nullopt;
    const auto hit = std::ranges::lower_bound(known, target, {}, &targets::FindHit::target);
    const bool is_solved = hit != known.end() && hit->target == target;
    if (is_solved && options.find.show) output.add_hit(*hit, user);
    if (!is_solved && options.find.left) output.add_unsolved(target, user);
  });
  output.flush();
  return finished(options);
}

void remove_solved(const Path& path, const targets::Problem& problem, const search::FindJob& job) {
  Bytes left;
  for_each_target_line(path, problem, [&](std::string_view line, std::optional<u32> target) {
    if (!target || !job.is_solved(*target)) left.append(line) += '\n';
  });
  replace_file(std::filesystem::canonical(path), left);
}

}  // namespace

int run_find(const Options& options) {
  if (options.find.restores) return restore_session(options);
  if (options.find.lists) return run_list(options);
  if (options.find.counts) return run_count(options);
  if (options.operands.empty()) throw Error("find needs more: quern find -m HASH TARGETS [PATTERN | LIST]...");
  if (options.find.show || options.find.left) return show(options, *read_problem(options, false).targets);
  if (options.operands[0] == "-" &&
      (std::ranges::count(options.operands, "-") + std::ranges::count(options.word_files, "-") > 1 ||
       options.operands.size() + options.word_files.size() == 1))
    throw Error("standard input cannot give both the targets and the words");
  const bool ranks = !options.names.known.empty();
  if (ranks && !options.all) throw Error("--known ranks all the hits of each target, so it needs --all");
  if (!ranks && (options.names.shows_chances || options.names.min_chance))
    throw Error("chances come from names that are known; give a list of them with --known");
  const targets::Problem problem = read_problem(options, ranks);
  const std::shared_ptr<const targets::Targets>& targets = problem.targets;

  const std::string& target_file = options.operands[0];
  if (options.find.removes && (!names_a_file(target_file) || names_a_pipe(target_file)))
    throw Error("--remove needs a file of targets");
  if (options.operands.size() == 1 && options.word_files.empty() && Keyboard::is_available())
    warn("no pattern or list is given, so words are read as you type them, until Ctrl-D");
  const runner::Shard shard = options.shard.value_or(runner::Shard{});
  const auto is_saved = [&](const keyspace::Attack& candidates) {
    search::FindJob job(targets, candidates.space(), options.all, shard);
    if (options.find.uses_mitm && !would_resume(job, options)) job.use_mitm();
    return would_resume(job, options);
  };
  const std::vector operands(options.operands.begin() + 1, options.operands.end());
  const auto attack = attack_for(attack_request(options, operands, !options.shard && !options.mpi), options, is_saved);
  const std::shared_ptr<keyspace::Space> space = attack->space();
  search::FindJob job(targets, space, options.all, shard, options.max_memory);
  // A search that was begun by brute force goes on in that order.
  if (options.find.uses_mitm && !would_resume(job, options)) job.use_mitm();
  if (options.all && !ranks) warn_of_a_flood(*targets, job.size());

  const std::optional<Path> potfile = potfile_for(options, *targets, space->size());
  std::vector<targets::FindHit> known = hits_in_potfile(potfile, *targets);
  FindOutput output(options, *targets, potfile, known);
  if (!known.empty() && !options.all) {
    tell_what_the_potfile_solves(known, *targets, options);
    job.set_known_hits(std::move(known));
  }

  Options settled = options;
  settled.saves &= attack->can_be_read_again() && !names_a_pipe(target_file);
  settled.reads_keys = attack->can_be_read_again();  // or they would be taken from words that are being typed
  std::optional<guess::Ranking> ranking;
  if (ranks) ranking.emplace(*targets, problem.names, StringList(), 1);
  FindPresenter presenter(job, problem, *attack, output, options, ranking ? &*ranking : nullptr);
  const int exit_code = run_long_command(job, settled, presenter);
  attack->tell_of_skipped_in_pipe();
  if (options.find.removes && presenter.is_over && job.solved() != 0) remove_solved(target_file, problem, job);
  return exit_code;
}

}  // namespace quern::cli
