#include <algorithm>

#include "cli/attack.h"
#include "cli/commands.h"
#include "cli/find_output.h"
#include "cli/long_command.h"
#include "cli/patterns.h"
#include "run/job_store.h"
#include "search/find_job.h"
#include "search/potfile.h"
#include "support/text.h"

namespace quern::cli {
namespace {

namespace fs = std::filesystem;

class FindPresenter final : public Presenter {
 public:
  FindPresenter(const FindJob& job, const Attack& attack, FindOutput& output, bool all)
      : job_(job), attack_(attack), output_(output), all_(all) {}

  void print_hits(const std::vector<Hit>& hits) override {
    for (const Hit& hit : hits) output_.add_hit(hit);
    output_.flush();
  }

  std::string describe_goal(const Status& status) const override {
    const std::string solved = fmt::format("{} of {} solved", job_.solved(), job_.targets().size());
    if (2 * job_.hashed() >= status.tested) return solved;
    return fmt::format("{} hashed, {}", trim_spaces(with_si_prefix(job_.hashed().get_d())), solved);
  }

  void add_goal(Json& object, const Status&) const override {
    object.integer("targets", job_.targets().size())
        .integer("solved", job_.solved())
        .integer("skipped", attack_.skipped_lines());
    if (job_.uses_algebra()) object.count("hashed", job_.hashed());
  }

  std::string last_word() const override { return describe_goal({}); }

  int conclude(Ending ending) override {
    is_over = ending != Ending::time;
    if (job_.solved() == job_.targets().size()) return exit_ok;
    return is_over ? exit_no : all_ && job_.solved() != 0 ? exit_ok : exit_time;
  }

  bool is_over = false;

 private:
  const FindJob& job_;
  const Attack& attack_;
  FindOutput& output_;
  bool all_;
};

bool names_a_file(const std::string& operand) {
  std::error_code ignored;
  return operand == "-" || fs::exists(operand, ignored);
}

std::shared_ptr<const Targets> read_targets(const Options& options) {
  const std::optional<Expression> chosen = hash_of(options);
  if (!chosen) throw Error("choose a hash with -m, as in: quern find -m md5 TARGETS '?l?l?l?d'");
  const Expression& hash = *chosen;
  TargetSyntax syntax = options.find.syntax;
  if (const auto& mask = options.find.digest_mask) syntax.mask = parse_digest(*mask, Expression(hash.outer()));
  const auto targets = std::make_shared<Targets>(hash, syntax);
  const std::string& operand = options.operands[0];
  if (names_a_file(operand)) {
    take_good_lines(operand, warn, [&](std::string_view line) { targets->add(line); });
    if (targets->size() == 0) throw Error("{} has no target for {}", name_of(operand), hash.name());
    return targets;
  }
  try {
    targets->add(operand);
  } catch (const BadLine& error) {
    throw Error("there is no file '{:.130}', and it is no target either: {}", printable(operand), error.what());
  }
  return targets;
}

// A chance hit is a true collision, but seldom the text that was meant, and in a potfile it would hide that text.
std::optional<Path> potfile_for(const Options& options, const Targets& targets, const Big& candidates) {
  // No search gets through more than 2^64 candidates, whatever its space.
  const double by_chance = double(at_most(candidates, ~u64(0))) * targets.chance_of_a_hit();
  if (targets.fewest_bits() <= 40 || by_chance >= 0.001) {
    warn(fmt::format("with only {} bits to match, expect hits by chance{}; the potfile is not used",
                     targets.fewest_bits(), by_chance >= 1 ? fmt::format(" (about {:.2g})", by_chance) : ""));
    return std::nullopt;
  }
  return options.find.uses_potfile ? std::optional(options.find.potfile.value_or(default_potfile())) : std::nullopt;
}

bool has_checkpoint(const Job& job, const Options& options) {
  RunOptions run = options.run;
  if (options.shard && !run.seed) run.seed = 0;
  std::error_code ignored;
  return !run.fresh && !options.mpi && fs::exists(jobs_folder() / job_id(job_identity(job, run)), ignored);
}

void warn_of_a_flood(const Targets& targets, const Big& candidates) {
  const double hits = std::min(candidates, Big(Big(1) << 1000)).get_d() * targets.chance_of_a_hit();
  if (hits >= 1e9)
    warn(
        fmt::format("--all would print about {:.2g} collisions, which is billions or more; narrow the pattern, "
                    "rank them with --known, or set --time",
                    hits));
}

int show(const Options& options, const Targets& targets) {
  if (options.find.show && options.find.left) throw Error("give either --show or --left");
  const std::optional<Path> potfile = potfile_for(options, targets, 0);
  std::vector<Hit> known = potfile ? read_potfile(*potfile, targets) : std::vector<Hit>();
  std::ranges::sort(known, {}, &Hit::score);
  FindOutput output(options, targets, std::nullopt, known);
  targets.for_each_line([&](u32 target, std::string_view name) {
    const auto user = targets.syntax().username ? std::optional(name) : std::nullopt;
    const auto hit = std::ranges::lower_bound(known, target, {}, &Hit::score);
    const bool is_solved = hit != known.end() && hit->score == target;
    if (is_solved && options.find.show) output.add_hit(*hit, user);
    if (!is_solved && options.find.left) output.add_unsolved(target, user);
  });
  output.flush();
  return finished(options);
}

void remove_solved(const Path& path, const FindJob& job) {
  Bytes left;
  for_each_line_of(path, [&](std::string_view line, size_t) {
    const std::optional<u32> target = job.targets().number_of(line);
    if (!target || !job.is_solved(*target)) left.append(line) += '\n';
  });
  replace_file(fs::canonical(path), left);
}

}  // namespace

int run_find(const Options& options) {
  if (options.find.restores) return restore_session(options);
  if (options.find.lists) return print_candidates(options, Attack(options, options.operands, false).recipe());
  if (options.find.counts) return print_count(options, Attack(options, options.operands, false).recipe());
  if (options.operands.empty()) throw Error("find needs more: quern find -m HASH TARGETS [PATTERN | LIST]...");
  if (options.find.show || options.find.left) return show(options, *read_targets(options));
  if (options.operands[0] == "-" &&
      (std::ranges::count(options.operands, "-") + std::ranges::count(options.word_files, "-") > 1 ||
       options.operands.size() + options.word_files.size() == 1))
    throw Error("standard input cannot give both the targets and the words");
  const std::shared_ptr<const Targets> targets = read_targets(options);

  const std::string& target_file = options.operands[0];
  std::error_code ignored;
  const bool has_target_file = fs::is_regular_file(target_file, ignored) && target_file != "-";
  if (options.find.removes && !has_target_file) throw Error("--remove needs a file of targets");
  const Attack attack(options, {options.operands.begin() + 1, options.operands.end()}, !options.shard && !options.mpi);
  const std::shared_ptr<Space> space = attack.space();
  FindJob job(targets, space, options.all, options.shard.value_or(Shard{}), options.max_memory);
  // A search that was begun by brute force goes on in that order.
  if (options.find.uses_algebra && !has_checkpoint(job, options)) job.use_algebra();
  if (options.all) warn_of_a_flood(*targets, job.size());

  const std::optional<Path> potfile = potfile_for(options, *targets, space->size());
  std::vector<Hit> known = potfile ? read_potfile(*potfile, *targets) : std::vector<Hit>();
  FindOutput output(options, *targets, potfile, known);
  if (!known.empty() && !options.all) {
    if (!options.quiet) tell(fmt::format("the potfile solves {} of {} targets", known.size(), targets->size()));
    job.set_known_hits(std::move(known));
  }

  Options settled = options;
  settled.saves &= attack.can_be_read_again() && (has_target_file || !names_a_file(target_file));
  settled.reads_keys = attack.can_be_read_again();  // or they would be taken from words that are being typed
  FindPresenter presenter(job, attack, output, options.all);
  const int exit_code = run_long_command(job, settled, presenter);
  attack.tell_of_skipped_in_pipe();
  if (options.find.removes && presenter.is_over && job.solved() != 0) remove_solved(target_file, job);
  return exit_code;
}

}  // namespace quern::cli
