// One call of the library that runs a job: options in, callbacks and an outcome out.
#pragma once

#include "api/boundary.h"
#include "base/executor.h"
#include "base/signals.h"
#include "runner/runner.h"
#include "runner/shard.h"

namespace quern::detail {

using Devices = std::vector<runner::MonitoredDevice>;

// What one kind of work adds to a run.
struct Stages {
  // Brings the rest of the outcome up to date.
  std::function<void()> describe = [] {};
  // What is left for the host once the outcome has its ending, such as storing a result. The checkpoint goes only
  // after that. Returns false if it was stopped.
  std::function<bool()> finish = [] { return true; };
};

// Whether work that is left to us would be done on the CPU before a GPU had begun.
bool prefers_cpu(std::string_view devices, const v1::RunOptions& options, double cpu_seconds);

class PublicRun final : public runner::Listener {
 public:
  // Checks the options.
  PublicRun(const v1::RunOptions& options, v1::Outcome& outcome);
  template <class Own>
  PublicRun(const v1::RunOptions& options, Own& own, const v1::Events<Own>& events) : PublicRun(options, own) {
    if (events.on_status) tell_status_ = [&] { events.on_status(own); };
    if (events.on_end) tell_end_ = [&] { events.on_end(own); };
  }

  // Runs all of a public function. What a callback threw leaves it as it was, and our errors as the public one.
  void guard(const std::function<void()>& action);
  // Whether a callback of the user's returned. If it threw, the run is asked to end.
  bool call(const std::function<void()>& callback);

  const v1::RunOptions& options() const { return options_; }
  Warn warn();
  Warn note();
  runner::Shard shard() const;
  // False on the other ranks of an MPI job, which store and report nothing.
  bool is_leader() const;
  bool would_resume(const runner::Job& job) const;
  // For long work on the host.
  std::function<bool()> is_stopped();
  // If the options ask for it, from now on. Opening devices does this, so reading files can still be cut short.
  void catch_signals();

  Devices open_devices(std::string_view list);
  // Throws an Error if the run failed.
  void run(runner::Job& job, const Devices& devices, const Stages& stages = {});
  // For an answer that needed no job.
  void end_at_once(v1::Ending ending);
  bool has_thrown() const { return thrown_ != nullptr; }
  bool has_come_to_its_end() const {
    return outcome.ending == v1::Ending::found || outcome.ending == v1::Ending::finished;
  }
  void set_progress(runner::Status status);

  void on_resumed(const runner::Resumed& resumed) override;
  void on_status(const runner::Status& status) override;
  void on_warning(const std::string& warning) override;
  runner::Command next_command() override;

  // From the options. A kind of work may change them, as when its input cannot be read again.
  runner::RunOptions settings;
  // For a job that knows more of its progress than the runner does.
  std::function<void(runner::Status&)> correct;
  // Where a candidate takes many positions, counts are of candidates, and rates of the positions that were hashed.
  u64 positions_a_candidate = 1;
  std::function<double()> share_hashed = [] { return 1.0; };
  v1::Outcome& outcome;

 private:
  void prepare_saving(const runner::Job& job);
  void take(const runner::Result& result);
  bool deliver(const runner::Result& result);

  Executor executor_;
  const v1::RunOptions& options_;
  std::optional<StopSignals> signals_;
  Stages stages_;
  std::function<void()> tell_status_, tell_end_;
  std::exception_ptr thrown_;
  bool is_told_to_stop_ = false;
};

void add_profiles(const std::vector<runner::DeviceProfile>& profiles, v1::Outcome& outcome);
void set_totals(v1::Progress& progress, const Big& tested, const Big& size);

// A number that a request gives in decimal, or nothing if it is empty.
std::optional<Big> count_in(const std::string& digits, std::string_view name);

}  // namespace quern::detail
