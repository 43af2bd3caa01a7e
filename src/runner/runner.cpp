#include "runner/runner.h"

#include <limits>
#include <utility>

#include "base/gcrypt.h"
#include "runner/cluster.h"
#include "runner/progress_store.h"
#include "runner/scheduler.h"

namespace quern::runner {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

ThrottleOptions audited_in_time(const Job& job, const RunOptions& options) {
  ThrottleOptions throttle = options.throttle;
  if (const auto* steps = dynamic_cast<const SequentialJob*>(&job))
    throttle.audit_every = steps->seconds_between_states();
  throttle.audit_every = std::min(throttle.audit_every, options.checkpoint_every / 4);
  return throttle;
}

class Run {
 public:
  Run(Job& job, const std::vector<MonitoredDevice>& monitored, const RunOptions& options, Listener& listener,
      Clock& clock)
      : sweep_(dynamic_cast<Sweep*>(&job)),
        options_(options),
        listener_(listener),
        clock_(clock),
        throttle_(audited_in_time(job, options)),
        scheduler_(job, monitored, throttle_, listener, [this](Counted work) { count(std::move(work)); }),
        progress_(job, options, listener),
        cluster_(options.network, sweep_, progress_.progress().seed, listener),
        // Work waits for its audit before it can be saved, and a crash loses both waits.
        save_every_(options.checkpoint_every - throttle_.audit_every),
        now_(clock.now()),
        next_save_(now_),
        next_status_(now_ + options.status_every) {
    scheduler_.pool() = progress_.work_left();
  }

  Result run() {
    try {
      while (step()) {
      }
    } catch (const Error& error) {
      fail(error.what());
    }
    // The last launches may have done more than was asked for.
    if (error_.empty() && progress_.exhausted()) ending_ = Ending::exhausted;
    if (error_.empty() && goal_met()) ending_ = Ending::found;
    // A device that fails its last audit has not searched for the time that was asked.
    if (ending_ == Ending::time && scheduler_.failure() && !cluster_.has_worked()) fail(*scheduler_.failure());
    const bool was_over = is_over();
    if (!was_over) save();
    deliver();
    if (is_over()) progress_.close();
    // A sequential job's last state lacks what it made on the way, such as a proof, so it goes on from the one before.
    if (was_over && !is_over() && sweep_ != nullptr) save();
    is_lost_ = ending_ == Ending::interrupted && progress_.why_unsaved();
    if (is_lost_) fail("interrupted, and progress could not be saved: " + *progress_.why_unsaved());
    return result();
  }

 private:
  bool goal_met() const { return sweep_ != nullptr && sweep_->goal_met(); }
  bool is_over() const { return ending_ == Ending::found || ending_ == Ending::exhausted; }

  void save() {
    if (const auto problem = progress_.save(searched_)) fail(*problem);
  }

  void deliver() {
    try {
      if (!options_.deliver(result()) && error_.empty()) ending_ = Ending::interrupted;
    } catch (const Error& error) {
      if (error_.find(error.what()) == std::string::npos) fail(error.what());
    }
  }

  Result result() {
    return {ending_.value_or(Ending::error),
            error_,
            status(),
            scheduler_.profiles(),
            progress_.resumed(),
            progress_.folder(),
            is_lost_};
  }

  // Returns whether the run goes on.
  bool step() {
    scheduler_.pool().add(progress_.grow());
    double wake = scheduler_.step(now_);
    if (progress_.may_grow()) wake = std::min(wake, now_ + 0.003);
    cluster_.serve(scheduler_.pool(), [this](Counted work) { count(std::move(work)); });
    const auto mode_before = std::pair(paused_, ending_);
    obey(cluster_.asked_to_quit() ? Command::quit : listener_.next_command());
    if (!ending_) look_for_ending();
    if (ending_ && ((scheduler_.idle() && cluster_.all_gone()) || now_ >= give_up_at_)) return false;
    if (std::pair(paused_, ending_) != mode_before) wake = now_;

    // A finished sequential job has given its result, and would give it again from a checkpoint.
    if (now_ >= next_save_ && (sweep_ != nullptr || !progress_.exhausted())) {
      if (const auto problem = progress_.save_without_stalling(searched_)) listener_.on_warning(*problem);
      next_save_ = now_ + save_every_;
    }
    if (now_ >= next_status_ && !ending_) {
      listener_.on_status(status());
      next_status_ = std::max(next_status_ + options_.status_every, now_);
    }

    const bool searching = (scheduler_.has_worked() || cluster_.has_worked()) && (!paused_ || scheduler_.has_pending());
    if (searching && options_.seconds && !ending_) wake = std::min(wake, now_ + *options_.seconds - searched_);
    clock_.sleep_until(std::min(
        {wake, next_status_ > now_ ? next_status_ : never, now_ + (cluster_.all_gone() && !ending_ ? 0.1 : 0.01)}));
    const double before = std::exchange(now_, clock_.now());
    if (searching) searched_ += std::min(now_ - before, 2.0);  // in a longer gap we were stopped, as by Ctrl-Z
    return true;
  }

  void count(Counted work) {
    cluster_.share(work.hits);
    progress_.count(std::move(work));
    counted_after_ = searched_;
  }

  void obey(Command command) {
    if (command == Command::show_status) listener_.on_status(status());
    if (command == Command::pause || command == Command::resume) {
      paused_ = command == Command::pause;
      scheduler_.set_paused(paused_);
    }
    if (command == Command::quit) {
      if (!ending_) end(Ending::interrupted);
      give_up_at_ = std::min(give_up_at_, now_ + interrupt_grace_seconds);
    }
  }

  void look_for_ending() {
    if (goal_met()) return end(Ending::found);
    if (progress_.exhausted()) return end(Ending::exhausted);
    if (options_.seconds && searched_ >= *options_.seconds) return end(Ending::time);
    if (const auto failure = scheduler_.failure()) {
      if (cluster_.all_gone()) return fail(*failure);
      if (!std::exchange(warned_of_failure_, true)) listener_.on_warning(*failure + "; the other ranks go on");
    }
  }

  void end(Ending ending) {
    ending_ = ending;
    scheduler_.wind_down();
    cluster_.stop();
  }

  void fail(const std::string& reason) {
    error_ += error_.empty() ? reason : "; " + reason;
    ending_ = Ending::error;
  }

  Status status() {
    Status status = progress_.status(searched_);
    if (!ending_) status.rate = progress_.status(counted_after_).rate;  // later work is waiting for its audit
    status.paused = paused_;
    status.may_grow = progress_.may_grow();
    status.devices = scheduler_.status(now_);
    return status;
  }

  const Sweep* sweep_;  // null for a sequential job
  const RunOptions& options_;
  Listener& listener_;
  Clock& clock_;
  ThrottleOptions throttle_;
  Scheduler scheduler_;  // before the progress store: its complaints about the options must come before any checkpoint
                         // is touched
  ProgressStore progress_;
  Leader cluster_;

  double save_every_;
  double now_, next_save_, next_status_, give_up_at_ = never;
  double searched_ = 0, counted_after_ = 0;
  bool paused_ = false, warned_of_failure_ = false, is_lost_ = false;
  std::optional<Ending> ending_;
  std::string error_;
};

}  // namespace

Bytes job_identity(const Job& job, const RunOptions& options) {
  return checksum(job.identity() + (options.seed ? fmt::format(" seed {}", *options.seed) : ""));
}

Result run_job(Job& job, const std::vector<MonitoredDevice>& monitored, const RunOptions& options, Listener& listener,
               Clock& clock) {
  if (options.network != nullptr && dynamic_cast<Sweep*>(&job) == nullptr)
    throw Error("this job is one chain of steps, which ranks cannot share");
  return Run(job, monitored, options, listener, clock).run();
}

}  // namespace quern::runner
