#include <chrono>

#include <unistd.h>
#include "api/hash.h"
#include "api/result_store.h"
#include "audit/auditor.h"
#include "base/text.h"
#include "keyspace/built_in_words.h"
#include "runner/job_store.h"

namespace quern::detail {
namespace {

using Verdict = v1::AuditedAccount::Verdict;

Verdict verdict_of(const audit::Account& account, const std::optional<audit::Finding>& finding) {
  if (finding) return finding->kind.empty() ? Verdict::empty : Verdict::weak;
  return std::array{Verdict::not_found, Verdict::empty, Verdict::locked, Verdict::unsupported}[size_t(account.state)];
}

// Accounts share a password if they have one hash, or if it has been found for each.
std::vector<v1::AuditedAccount> verdicts_of(const audit::Auditor& auditor) {
  constexpr size_t max_named = 100;
  std::vector<v1::AuditedAccount> all;
  std::map<std::pair<u32, u32>, Words> sharers;
  for (const audit::Account& one : auditor.accounts()) {
    const std::optional<audit::Finding>& finding = auditor.finding_of(all.size());
    if (one.state == audit::Account::State::hashed)
      sharers[finding ? std::pair(~0u, finding->password) : std::pair(one.set, one.target)].push_back(u32(all.size()));
    all.push_back({one.user,
                   one.scheme,
                   verdict_of(one, finding),
                   auditor.guesses_of(all.size()),
                   finding ? finding->kind : one.remark,
                   {},
                   0,
                   one.is_obsolete,
                   one.has_low_cost,
                   one.has_lm_hash,
                   finding ? finding->text : std::nullopt});
  }
  for (const auto& [password, numbers] : sharers) {
    std::map<std::string_view, size_t> users;  // one may have several hashes
    for (const u32 number : numbers) ++users[all[number].user];
    for (const u32 number : numbers) {
      all[number].shared = users.size() - 1;
      for (auto other = users.begin(); other != users.end() && all[number].shared_with.size() < max_named; ++other)
        if (other->first != all[number].user) all[number].shared_with.emplace_back(other->first);
    }
  }
  return all;
}

// The runner takes one job, so the lanes take turns, and this keeps the time and the checkpoint of them all.
class AuditRun final : runner::Listener {
 public:
  AuditRun(const v1::AuditRequest& request, const v1::RunOptions& options)
      : request_(request), run_(options, outcome_, request.events) {}

  v1::AuditOutcome audit() {
    run_.guard([&] {
      check_request();
      targets::ProblemRequest wanted = request_of(inner(request_.hash.value_or(v1::Hash("auto"))), request_.accounts);
      audit::Accounts accounts = audit::read_accounts(wanted, run_.warn());
      StringList terms = read_terms();
      devices_ = run_.open_devices(request_.devices);
      std::vector<std::shared_ptr<device::Device>> judges;
      for (const runner::MonitoredDevice& one : devices_) judges.push_back(one.device);
      const std::chrono::year_month_day today(std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now()));
      auditor_.emplace(
          std::move(accounts),
          audit::Auditor::Options{std::move(terms), request_.min_length, request_.max_guesses.value_or(~u64(0)),
                                  run_.options().max_memory, request_.shows_passwords, run_.note()},
          judges, int(today.year()));
      open_store();
      finish(take_turns(run_.settings.seconds.value_or(600)));
    });
    return std::move(outcome_);
  }

 private:
  void check_request() {
    const std::vector<Path>& files = request_.accounts.files;
    if (files.empty() || !request_.accounts.lines.empty()) throw Error("an audit takes its accounts from files");
    if (run_.options().shard || run_.options().mpi)
      throw Error("an audit learns from what it finds, so it cannot be shared out");
    if (keyspace::built_in_words().passwords.empty())
      run_.on_warning(
          "this quern was built without its lists of passwords, so it will miss many weak ones; see docs/install.md");
    if (!std::ranges::all_of(files, is_file_on_disk) || !std::ranges::all_of(request_.word_files, is_file_on_disk))
      run_.settings.jobs_folder.reset();
    if (request_.report.empty()) return;
    std::error_code ignored;
    for (const std::vector<Path>* inputs : {&files, &request_.word_files})
      for (const Path& input : *inputs)
        if (equivalent(input, request_.report, ignored))
          throw Error("the report would replace {}; give it another name", name_of(input));
    const Path folder = absolute(request_.report).parent_path();
    if (access(folder.c_str(), W_OK) != 0 ||
        (exists(request_.report, ignored) && !is_regular_file(request_.report, ignored)))
      throw Error("the report cannot be written to {}", name_of(request_.report));
  }

  StringList read_terms() {
    constexpr size_t longest = 100, max_terms = 2'000'000;
    StringList terms;
    const auto add = [&](std::string_view term) {
      if (term.size() > longest) throw BadLine("a word may have {} bytes", longest);
      if (terms.size() == max_terms)
        throw Error("--words may have {} words; `quern find` takes longer lists", max_terms);
      if (!term.empty()) terms.add(term);
    };
    std::ranges::for_each(request_.words, add);
    for (const Path& file : request_.word_files)
      take_good_lines(file, run_.warn(), [&](std::string_view line) { add(from_printable(trim_spaces(line))); });
    return terms;
  }

  void open_store() {
    checkpoint_ = {.identity = auditor_->identity(), .invocation = run_.settings.invocation};
    const std::string id = runner::job_id(checkpoint_.identity);
    if (!run_.options().job_id.empty() && id != run_.options().job_id)
      throw Error("these files and options no longer make job {}; restore them, or run the command anew",
                  run_.options().job_id);
    if (!run_.settings.jobs_folder) return;
    try {
      store_.emplace(*run_.settings.jobs_folder, checkpoint_.identity);
    } catch (const runner::JobIsRunning&) {
      throw;
    } catch (const Error& error) {
      if (run_.options().needs_checkpoints) throw;
      return run_.on_warning(fmt::format("progress will not be saved: {}", error.what()));
    }
    outcome_.checkpoint = store_->folder();
    if (run_.settings.fresh) store_->forget_progress();
    const std::optional<runner::Checkpoint> saved = store_->load(run_.warn());
    if (!saved) return;
    outcome_.resumed = true;
    run_.on_resumed({id, earlier_seconds_ = saved->seconds});
    auditor_->restore(saved->state);
  }

  // Turns grow fourfold, so that each lane soon learns from the others, and then loses little time to changing over.
  v1::Ending take_turns(double budget) {
    std::vector<audit::Lane*> lanes = auditor_->lanes();
    for (bool is_first = true;; is_first = false) {
      std::erase_if(lanes,
                    [&](const audit::Lane* lane) { return lane == nullptr || auditor_->open_accounts(lane) == 0; });
      if (lanes.empty()) return v1::Ending::finished;
      const double left = budget - seconds_, planned = std::max(budget / 20, 3 * seconds_);
      if (left < 0.02 * std::min(budget, 5.0) && !is_first) return v1::Ending::time;
      double round = lanes.size() == 1 || planned > left / 2 ? left : planned, weights = 0;
      std::vector<double> weight_of;
      for (const audit::Lane* lane : lanes)
        weights +=
            weight_of.emplace_back(double(auditor_->open_accounts(lane)) + 0.1 * double(auditor_->accounts().size()));
      for (size_t k = 0; k < lanes.size(); ++k) {
        const runner::Ending ending = take_turn(*lanes[k], round * weight_of[k] / weights);
        if (ending == runner::Ending::error) return v1::Ending::failed;
        if (ending == runner::Ending::interrupted) return v1::Ending::stopped;
        if (ending != runner::Ending::time) lanes[k] = nullptr;
      }
    }
  }

  runner::Ending take_turn(audit::Lane& lane, double seconds) {
    Clock clock;
    const double start = clock.now();
    lane.prepare([&] { return run_.is_stopped()() || clock.now() - start > seconds / 2 + 0.5; });
    const double on_host = clock.now() - start;
    seconds_ += on_host;
    const runner::Result result = run_job(
        lane.job(), devices_, {run_.settings.throttle, std::max(seconds - on_host, 0.05), {}, tick_}, *this, clock);
    seconds_ += result.ending == runner::Ending::time ? std::max(result.status.seconds, seconds - on_host)
                                                      : result.status.seconds;
    add_profiles(result.profiles, outcome_);
    error_ = result.error;
    return result.ending;
  }

  runner::Status totals(runner::Status status) {
    double hashes = 0;
    for (const audit::Lane* lane : auditor_->lanes()) hashes += lane->hashes();
    const double seconds = seconds_ + status.seconds;
    status.size = status.tested = hashes;
    status.rate = hashes / std::max(seconds, 1e-3);
    status.seconds = earlier_seconds_ + seconds;
    status.may_grow = true;
    for (runner::DeviceStatus& device : status.devices) device.rate = status.rate / double(status.devices.size());
    outcome_.total = auditor_->accounts().size();
    outcome_.weak = auditor_->found() + size_t(std::ranges::count(auditor_->accounts(), audit::Account::State::empty,
                                                                  &audit::Account::state));
    return status;
  }

  void save(double seconds) {
    std::tie(checkpoint_.seconds, checkpoint_.state) = std::pair(seconds, auditor_->state());
    if (store_) store_->save(checkpoint_);
  }

  void on_status(const runner::Status& status) override {
    const double now = Clock().now();
    if (now >= next_status_ || std::exchange(is_asked_, false)) {
      next_status_ = now + run_.settings.status_every - tick_ / 2;
      run_.on_status(totals(status));
    }
    if (now < next_save_) return;
    next_save_ = now + run_.settings.checkpoint_every;
    try {
      save(totals(status).seconds);
    } catch (const Error& error) {
      run_.on_warning(fmt::format("progress could not be saved: {}", error.what()));
    }
  }

  void on_warning(const std::string& warning) override { run_.on_warning(warning); }

  runner::Command next_command() override {
    const runner::Command command = run_.next_command();
    is_asked_ |= command == runner::Command::show_status;
    return command;
  }

  // However it has ended, the verdicts are told, and only then may the checkpoint go.
  void finish(v1::Ending ending) {
    auditor_->conclude();
    run_.set_progress(totals({}));
    outcome_.accounts = verdicts_of(*auditor_);
    outcome_.ending = ending;
    run_.call([&] { at_boundary([&] { save(outcome_.progress.seconds); }); });
    if (!request_.report.empty()) run_.call([&] { at_boundary([&] { write_report(); }); });
    run_.end_at_once(ending);
    if (!run_.has_thrown() && ending == v1::Ending::finished && store_) store_->remove();
    if (ending == v1::Ending::failed) throw Error("{}", error_);
  }

  void write_report() const {
    std::error_code absent;
    permissions(request_.report, std::filesystem::perms(owner_only), absent);
    replace_file(request_.report, audit_page(outcome_));
  }

  const v1::AuditRequest& request_;
  v1::AuditOutcome outcome_;
  PublicRun run_;
  Devices devices_;
  std::optional<audit::Auditor> auditor_;
  std::optional<runner::JobStore> store_;
  runner::Checkpoint checkpoint_;
  std::string error_;
  double seconds_ = 0, earlier_seconds_ = 0;  // of the turns that are over
  const double tick_ = std::min({0.25, run_.settings.status_every, run_.settings.checkpoint_every});
  double next_status_ = Clock().now() + run_.settings.status_every, next_save_ = 0;
  bool is_asked_ = false;
};

}  // namespace
}  // namespace quern::detail

namespace quern::v1 {

std::string_view verdict_name(AuditedAccount::Verdict verdict) {
  return std::array{"empty", "weak", "not-found", "locked", "unsupported"}[size_t(verdict)];
}

AuditOutcome audit_accounts(const AuditRequest& request, const RunOptions& options) {
  return detail::AuditRun(request, options).audit();
}

}  // namespace quern::v1
