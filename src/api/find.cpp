#include <algorithm>
#include <cmath>

#include "api/candidates.h"
#include "api/hash.h"
#include "api/result_store.h"
#include "base/in_parallel.h"
#include "device/cpu.h"
#include "guess/ranking.h"
#include "search/find_job.h"
#include "slow/slow_job.h"

namespace quern::detail {
namespace {

class Finder {
 public:
  Finder(const v1::Hash& hash, const v1::FindRequest& request, const v1::RunOptions& options)
      : hash_(inner(hash)), request_(request), search_(request.search), run_(options, outcome_, request.events) {}

  v1::FindOutcome find() {
    run_.guard([&] {
      check_request();
      read_targets();
      search();
    });
    return std::move(outcome_);
  }

  v1::FindOutcome show(bool unsolved) {
    run_.guard([&] {
      read_targets();
      open_store(0);
      show_lines(unsolved);
      run_.end_at_once(v1::Ending::finished);
    });
    return std::move(outcome_);
  }

 private:
  const targets::Targets& targets() const { return *problem_.targets; }
  bool ranks() const { return !request_.known.empty() || !request_.known_names.empty(); }

  void check_request() const {
    if (ranks() && !search_.all) throw Error("--known ranks all the hits of each target, so it needs --all");
    if (!ranks() && (request_.line_has_chance || request_.min_chance != 0))
      throw Error("chances come from names that are known; give a list of them with --known");
    if (request_.loopback && (search_.rule_files.empty() || search_.all))
      throw Error("--loopback puts recovered texts through the rules, so it needs -r, and does not go with --all");
    if (!request_.removes) return;
    const std::vector<Path>& files = request_.targets.files;
    if (files.empty() || !std::ranges::all_of(files, is_file_on_disk)) throw Error("--remove needs a file of targets");
    for (const Path& file : files)
      if (const auto obstacle = why_not_rewritable(file)) throw Error("{}", *obstacle);
  }

  void read_targets() {
    targets::ProblemRequest wanted = request_of(hash_, request_.targets);
    wanted.known = request_.known;
    wanted.has_names = ranks();
    problem_ = read_problem(wanted, run_, outcome_);
    add_known_names(problem_, request_.known_names);
    if (request_.removes && problem_.has_system_files)
      throw Error(
          "--remove would delete accounts from a passwd, shadow or LDIF file; --left prints those that are unsolved");
    if (ranks() && problem_.names.size() == 0)
      throw Error("{} has no names; give a list of names with --known", name_of(request_.known[0]));
    for (size_t index = 0; index < wanted.lines.size() && wanted.files.empty(); ++index)
      if (targets().number_of(wanted.lines[index]) == first_lines_.size()) first_lines_.push_back(index);
  }

  void open_store(const Big& candidates) {
    store_.emplace(request_.results, targets(), candidates, run_, [this](v1::Hit&& hit) {
      if (hit.target < first_lines_.size()) hit.target = first_lines_[hit.target];
      report(std::move(hit), search_, outcome_, run_);
    });
  }

  void show_lines(bool unsolved) {
    std::vector<targets::FindHit> known = store_->take_known();
    outcome_.solved = known.size();
    std::ranges::sort(known, {}, &targets::FindHit::target);
    std::vector<bool> is_shown(targets().size());
    targets().for_each_account([&](u32 target, const targets::Account& account) {
      const auto found = std::ranges::lower_bound(known, target, {}, &targets::FindHit::target);
      if (unsolved == (found != known.end() && found->target == target)) return;
      const bool names_user = account.user && (targets().syntax().username || !account.spelling.empty());
      if (!names_user && is_shown[target]) return;
      is_shown[target] = true;
      v1::Hit hit =
          unsolved ? describe_hit(targets(), {"", "", target}) : store_->describe(*found, {{}, account.spelling});
      if (!account.spelling.empty()) hit.target_text = account.spelling;
      if (unsolved) hit.line = hit.target_text;
      if (account.user) hit.user = spell_user(*account.user, targets().syntax());
      if (names_user) hit.line = hit.user.value() + targets().syntax().separator + hit.line;
      store_->add_unsolved(std::move(hit));
    });
    store_->flush();
  }

  // A search goes on in the order in which it was begun. Shards and ranks cannot see each other's checkpoints, and
  // different orders would leave gaps between them, so they keep the first.
  std::unique_ptr<search::FindJob> job_over(const keyspace::Attack& attack) const {
    auto job = std::make_unique<search::FindJob>(problem_.targets, attack.space(), search_.all, run_.shard(),
                                                 run_.options().max_memory);
    const bool is_shared = run_.shard().count > 1 || run_.options().mpi;
    if (!is_shared && run_.would_resume(*job)) return job;
    job->use_first_order(true);
    if (run_.would_resume(*job)) return job;
    job->use_first_order(is_shared);
    if (!request_.brute_force) job->use_mitm();
    return job;
  }

  // Likewise one that the first release began.
  std::unique_ptr<slow::SlowJob> slow_job_over(const std::shared_ptr<keyspace::Space>& space) {
    slow::SlowOptions options{search_.all, run_.shard(), run_.options().max_memory, true};
    options.note = run_.note();
    if (hash_.name().starts_with("pbkdf2") && classes_.size() == all_classes_)
      if (auto job = std::make_unique<slow::SlowJob>(problem_.targets, classes_, space, options);
          run_.would_resume(*job))
        return job;
    options.has_first_order = false;
    return std::make_unique<slow::SlowJob>(problem_.targets, classes_, space, options);
  }

  Devices open_devices(const keyspace::Attack& attack, const keyspace::Space& space, double core_seconds_each) {
    const double seconds = double(at_most(space.size(), ~u64(0))) * core_seconds_each /
                           device::describe_cpu(device::chosen_isa()).compute_units;
    const bool is_quick = attack.can_be_read_again() && prefers_cpu(search_.devices, run_.options(), seconds);
    return run_.open_devices(is_quick ? "cpu" : search_.devices);
  }

  void search() {
    keyspace::AttackRequest wanted = request_of(search_, run_);
    wanted.may_pipe = !run_.options().shard && !run_.options().mpi;
    if (!targets().expression().is_stored()) {
      const auto attack =
          open_candidates(wanted, run_, [&](const auto& one) { return run_.would_resume(*job_over(one)); });
      const auto job = job_over(*attack);
      if (search_.all && !ranks()) warn_of_a_flood(job->size());
      open_store(attack->space()->size());
      constexpr double seconds_a_costly_hash = 4e-7;  // on a core, such as a nested SHA-512 after a rule
      return run(*job, *attack, open_devices(*attack, job->space(), seconds_a_costly_hash * targets().groups()), [&] {
        if (job->uses_mitm()) outcome_.hashed = job->hashed().get_str();
      });
    }
    if (ranks()) throw Error("--known ranks the names behind small hashes, and is not for stored password hashes");
    classes_ = slow::cost_classes_of(problem_.targets);
    all_classes_ = classes_.size();
    const auto attack =
        open_candidates(wanted, run_, [&](const auto& one) { return run_.would_resume(*slow_job_over(one.space())); });
    const std::shared_ptr<keyspace::Space> space = attack->space();
    open_store(space->size());
    double seconds_each = 0;
    for (const auto& one : classes_) seconds_each += one->seconds * double(one->groups.size());
    const Devices devices = open_devices(*attack, *space, seconds_each);
    // Ranks must agree on the job, whatever their devices.
    std::vector<std::shared_ptr<device::Device>> judges;
    for (const runner::MonitoredDevice& one : run_.options().mpi ? Devices() : devices) judges.push_back(one.device);
    classes_ = searchable_classes(classes_, judges, run_.options().max_memory, run_.warn());
    const auto job = slow_job_over(space);
    run_.share_hashed = [&own = *job] { return own.share_hashed(); };
    run_.positions_a_candidate = std::max<u64>(job->order().salts(), 1);
    run(*job, *attack, devices,
        [&] { std::tie(outcome_.hashed, outcome_.ruled_out) = std::pair(job->hashed.get_str(), job->ruled_out); });
  }

  template <class Job>
  void run(Job& job, keyspace::Attack& attack, const Devices& devices, const std::function<void()>& describe_job) {
    if (ranks()) ranking_.emplace(targets(), guess::Knowledge{problem_.names}, 1);
    if (!search_.all) {
      store_->tell_of_known();
      job.set_known_hits(store_->take_known());
    }
    is_solved_.resize(targets().size());
    job.deliver_to([this](std::span<const targets::FindHit> hits) { take(hits); });
    const auto describe = [&] {
      add_skipped(attack, outcome_.skipped);
      if (outcome_.progress.seconds > 1 && attack.can_be_read_again())
        tell_if_hopeless(outcome_.progress.seconds_left, attack, "about");
      describe_job();
    };
    if (!devices.empty() && attack.can_be_read_again())
      tell_if_hopeless(least_seconds(attack.space()->size(), devices), attack, "over");
    const auto finish = [&] {
      attack.tell_of_skipped_in_pipe();
      if (ranking_) report_ranked();
      return outcome_.ending != v1::Ending::finished || loop_back(devices);
    };
    run_.run(job, devices, {describe, finish});
    if (outcome_.ending == v1::Ending::finished && !search_.all && outcome_.solved == outcome_.targets)
      outcome_.ending = v1::Ending::found;
    if (request_.removes && run_.has_come_to_its_end() && outcome_.solved != 0 && run_.is_leader()) remove_solved();
  }

  // By rates that no device reaches, so that it can be said before the search starts.
  double least_seconds(const Big& candidates, const Devices& devices) const {
    double cores = 0, for_a_candidate = classes_.empty() ? 3e-9 * targets().groups() : 0;
    for (const runner::MonitoredDevice& one : devices)
      cores += one.device->info().is_gpu ? 20000 : 30.0 * usable_cores();
    for (const auto& one : classes_) for_a_candidate += one->seconds * double(one->groups.size());
    return std::min(candidates, Big(Big(1) << 900)).get_d() * for_a_candidate / cores / double(run_.shard().count);
  }

  // Unless luck will end it sooner, as for a small hash.
  void tell_if_hopeless(double seconds, const keyspace::Attack& attack, std::string_view how) {
    constexpr double year = 365.25 * 86400;
    if (!(seconds > 10 * year) || std::isinf(seconds) || targets().min_bits() <= 64 ||
        std::exchange(has_told_of_hope_, true))
      return;
    run_.note()(fmt::format(
        "this search is hopeless: its {:.2g} candidates would take {} {:.2g} years. Narrow it to what you remember, "
        "as in '?(Blue|blue)heron?d?d' --typos 1",
        std::min(attack.space()->size(), Big(Big(1) << 1000)).get_d(), how, seconds / year));
  }

  void warn_of_a_flood(const Big& candidates) {
    const double hits = std::min(candidates, Big(Big(1) << 1000)).get_d() * targets().chance_of_a_hit();
    if (hits >= 1e9)
      run_.on_warning(
          fmt::format("--all would print about {:.2g} collisions, which is billions or more; narrow the pattern, "
                      "rank them with --known, or set --time",
                      hits));
  }

  void take(std::span<const targets::FindHit> hits) {
    for (const targets::FindHit& hit : hits) {
      if (is_solved_[hit.target] && !search_.all) continue;
      outcome_.solved += size_t(!is_solved_[hit.target]);
      is_solved_[hit.target] = true;
      if (request_.loopback) recovered_.push_back(hit);
      ranking_ ? ranking_->add(hit) : store_->add(hit);
    }
    store_->flush();
  }

  void report_ranked() {
    ranking_->rank(Big(outcome_.progress.tested).get_d());
    for (u32 target = 0; target < targets().size(); ++target) {
      for (size_t rank = 0; const guess::Ranking::Entry& entry : ranking_->of(target)) {
        if (entry.chance < request_.min_chance) continue;
        v1::Hit hit = store_->describe(entry.hit);
        hit.rank = ++rank;
        hit.chance = entry.chance;
        if (request_.line_has_chance) hit.line += fmt::format("{}{:.4f}", targets().syntax().separator, entry.chance);
        store_->add(entry.hit, std::move(hit));
      }
    }
    store_->flush();
    if (ranking_->dropped() != 0)
      run_.on_warning(fmt::format("the {} least likely hits are left out", ranking_->dropped()));
  }

  // These rounds have no checkpoint of their own: they follow from the hits of the search, whose checkpoint stays.
  bool loop_back(const Devices& devices) {
    for (size_t next = 0; next < recovered_.size() && recovered_.size() < targets().size();) {
      const auto next_word = [&, end = recovered_.size()](std::string& word) {
        return next < end && (word = recovered_[next++].candidate, true);
      };
      const keyspace::Attack attack({.next_word = next_word, .rule_files = search_.rule_files}, [](const auto&) {});
      const auto run_round = [&](auto&& job) {
        job.set_known_hits(recovered_);
        job.deliver_to([this](std::span<const targets::FindHit> hits) { take(hits); });
        Clock clock;
        return run_job(job, devices, {run_.settings.throttle, {}, {}, 1e12}, run_, clock);
      };
      const u64 memory = run_.options().max_memory;
      const runner::Result result =
          targets().expression().is_stored()
              ? run_round(slow::SlowJob(problem_.targets, classes_, attack.space(), {.max_memory = memory}))
              : run_round(search::FindJob(problem_.targets, attack.space(), false, runner::Shard{}, memory));
      if (result.ending == runner::Ending::error) throw Error("{}", result.error);
      if (result.ending == runner::Ending::interrupted) return false;
    }
    return true;
  }

  void remove_solved() {
    size_t kept = 0;
    const auto goes = [&](u32 target) {
      return is_solved_[target] &&
             (store_->has_text_of(target) || (request_.on_hit_stores && !store_->may_be_luck(target)));
    };
    for (u32 target = 0; target < targets().size(); ++target) kept += size_t(is_solved_[target] && !goes(target));
    if (kept != 0)
      run_.on_warning(
          fmt::format("--remove leaves {} solved targets, since no file keeps their texts; -o would", kept));
    if (kept == outcome_.solved) return;
    for (const Path& file : request_.targets.files) remove_targets(file, problem_, goes);
  }

  const hash::Expression& hash_;
  const v1::FindRequest& request_;
  const v1::Search& search_;
  v1::FindOutcome outcome_;
  PublicRun run_;
  targets::Problem problem_;
  std::vector<size_t> first_lines_;  // by target
  slow::CostClasses classes_;        // that are searched
  size_t all_classes_ = 0;
  bool has_told_of_hope_ = false;
  std::optional<ResultStore> store_;
  std::optional<guess::Ranking> ranking_;
  std::vector<bool> is_solved_;
  std::vector<targets::FindHit> recovered_;  // for the loopback
};

}  // namespace
}  // namespace quern::detail

namespace quern::v1 {

FindOutcome find(const Hash& hash, const FindRequest& request, const RunOptions& options) {
  return detail::Finder(hash, request, options).find();
}

FindOutcome show_potfile(const Hash& hash, const FindRequest& request, bool unsolved, const RunOptions& options) {
  return detail::Finder(hash, request, options).show(unsolved);
}

SearchOutcome find(const Hash& hash, const std::vector<std::string>& targets, const Search& search,
                   const RunOptions& options) {
  return find(hash, FindRequest{{targets}, search}, options);
}

}  // namespace quern::v1
