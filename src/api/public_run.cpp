#include "api/public_run.h"

#include <unistd.h>

#include "base/signals.h"

namespace quern::detail {
namespace {

void check_option(const char* name, std::optional<double> value, double minimum, double maximum) {
  if (value && !(*value >= minimum && *value <= maximum))
    refuse("RunOptions::{} is {}, and must be from {} to {:g}", name, *value, minimum, maximum);
}

}  // namespace

PublicRun::PublicRun(const v1::RunOptions& options) : options_(options) {
  check_option("seconds", options.seconds, 0, 1e12);
  check_option("slice_seconds", options.slice_seconds, 1e-3, 1e12);
  check_option("duty", options.duty, 0.01, 1);
  check_option("max_celsius", options.max_celsius, 1, 150);
  check_option("checkpoint_seconds", options.checkpoint_seconds, 1e-3, 1e12);
  check_option("progress_seconds", options.progress_seconds, 1e-3, 1e12);
}

bool PublicRun::call(const std::function<void()>& callback) {
  try {
    callback();
    return true;
  } catch (...) {
    if (!thrown_) thrown_ = std::current_exception();
    return false;
  }
}

void PublicRun::run(runner::Job& job, const std::vector<runner::MonitoredDevice>& monitored) {
  runner::RunOptions run{.throttle = {options_.slice_seconds, options_.duty, options_.max_celsius},
                         .seconds = options_.seconds,
                         .status_every = options_.on_progress ? options_.progress_seconds : 1e12,
                         .checkpoint_every = options_.checkpoint_seconds,
                         .fresh = options_.fresh};
  if (!options_.checkpoint_folder.empty()) {
    // The runner would only warn, and a month is a long time to go unsaved.
    run.jobs_folder = std::filesystem::absolute(options_.checkpoint_folder);
    make_folder(*run.jobs_folder);
    if (access(run.jobs_folder->c_str(), W_OK) != 0) throw Error("cannot write to {}", name_of(*run.jobs_folder));
  }
  std::optional<StopSignals> signals;
  if (options_.stop_on_signals) signals.emplace();
  Clock clock;
  const runner::Result result = run_job(job, monitored, run, *this, clock);
  if (result.ending == runner::Ending::error) throw Error("{}", result.error);

  outcome.ending = result.ending == runner::Ending::found       ? v1::Ending::found
                   : result.ending == runner::Ending::exhausted ? v1::Ending::finished
                   : result.ending == runner::Ending::time      ? v1::Ending::time
                                                                : v1::Ending::stopped;
  outcome.resumed = result.resumed;
  set_progress(result.status);
  for (const runner::DeviceProfile& device : result.profiles)
    for (const auto& [name, kernel] : device.kernels)
      outcome.profile.push_back({device.id, name, kernel.calls, kernel.seconds, kernel.registers, kernel.occupancy});
}

void PublicRun::set_progress(const runner::Status& status) {
  runner::Status known = status;
  if (correct) correct(known);
  outcome.progress = {at_most(known.tested, ~u64(0)), known.size == 0 ? 1 : mpq_class(known.tested, known.size).get_d(),
                      known.seconds, known.rate};
}

void PublicRun::on_status(const runner::Status& status) {
  set_progress(status);
  if (options_.on_progress) call([&] { options_.on_progress(outcome.progress); });
}

void PublicRun::on_warning(const std::string& warning) {
  if (outcome.warnings.size() < 100) outcome.warnings.push_back(warning);
  if (options_.on_warning) call([&] { options_.on_warning(warning); });
}

runner::Command PublicRun::next_command() {
  const bool stops = thrown_ || options_.stop.stop_requested() || (options_.stop_on_signals && StopSignals::came());
  return stops ? runner::Command::quit : runner::Command::none;
}

}  // namespace quern::detail
