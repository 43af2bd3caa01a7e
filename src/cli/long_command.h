// What every long command shares: devices, ranks, checkpoints, signals, keys, status lines and exit codes.
#pragma once

#include "cli/options.h"
#include "cli/output.h"
#include "runner/sweep.h"

namespace quern::cli {

// What is particular to one command's output.
class Presenter {
 public:
  virtual ~Presenter() = default;

  // A line for standard error before the work starts, or nothing.
  virtual std::string first_word(const std::vector<runner::MonitoredDevice>& /*equipment*/) const { return ""; }
  // For hits that are printed only at the end, however the run ended.
  virtual void print_held_hits(const runner::Status& /*status*/) {}
  // How near the goal is: a few words for a status line, and keys for `status` and `done` events.
  virtual std::string describe_goal(const runner::Status& status) const = 0;
  virtual void add_goal(Json& object, const runner::Status& status) const = 0;
  // Other work ends as "finished", not "exhausted".
  virtual bool is_search() const { return true; }
  // Whether the rest of the run is a long wait for the host.
  virtual bool can_spare_device() const { return false; }
  // What is left for the host once all positions are done. Returns false if that was interrupted.
  virtual bool follow_up() { return true; }
  // A whole status line, and what follows the time in the last one.
  virtual std::string describe(const runner::Status& status) const;
  virtual std::string describe_totals(const runner::Status& status) const;
  // A last line for standard error, or nothing.
  virtual std::string last_word() const = 0;
  // Prints any last results, and gives the exit code, of a run that was neither interrupted nor failed.
  virtual int conclude(runner::Ending ending) = 0;

  // Runs what prints results, while the job runs.
  std::function<void(const std::function<void()>&)> write_results;
};

Path jobs_folder();

// They stay open until the process ends.
std::vector<runner::MonitoredDevice> open_equipment(const Options& options, std::string_view default_list = "");

// Whether running this job would go on from a checkpoint.
bool would_resume(const runner::Job& job, const Options& options);

// For a command that runs more than one kind of job, or more than one job.
struct Setting {
  // If given, the job is one of many: it runs on this device, and prints no `done` event.
  std::optional<runner::MonitoredDevice> monitored{};
  // If given, other jobs run beside it. Its lines start with this, and it leaves the terminal alone.
  std::string label{};
  std::function<void(const runner::Status&)> on_status{};
  std::function<void()> print_results{};  // of a run that came to its end
  // If given, it is called once the run can spare its device. The run then leaves the terminal to the next job, and
  // goes on until it ends or `is_called_off`.
  std::function<void()> on_device_spared{};
  std::function<bool()> is_called_off{};
};

int run_long_command(runner::Job& job, const Options& options, Presenter& presenter, const Setting& setting = {});

// The presenter of a sweep has a `print_hits` for its type of hit.
template <class Hit, class Base, class SweepPresenter>
int run_long_command(runner::SweepOf<Hit, Base>& job, const Options& options, SweepPresenter& presenter) {
  job.deliver_to([&](std::span<const Hit> hits) { presenter.write_results([&] { presenter.print_hits(hits); }); });
  return run_long_command(job, options, presenter, {});
}

}  // namespace quern::cli
