#include "api/public_run.h"

#include <unistd.h>

#include <limits>

#include "base/text.h"
#include "runner/cluster.h"
#include "runner/job_store.h"
#include "runner/open_devices.h"

namespace quern::detail {
namespace {

std::unique_ptr<runner::Network> joined_network;

runner::Network& network() {
  if (!joined_network) joined_network = runner::join_mpi();
  return *joined_network;
}

void check_option(const char* name, std::optional<double> value, double minimum, double maximum) {
  if (value && !(*value >= minimum && *value <= maximum))
    throw Error("RunOptions::{} is {}, and must be from {} to {:g}", name, *value, minimum, maximum);
}

}  // namespace

PublicRun::PublicRun(const v1::RunOptions& options, v1::Outcome& outcome_so_far)
    : settings{.throttle = {options.slice_seconds, options.duty, options.max_celsius},
               .seconds = options.seconds,
               .seed = options.seed,
               .status_every = options.progress_seconds,
               .checkpoint_every = options.checkpoint_seconds,
               .fresh = options.fresh},
      outcome(outcome_so_far),
      executor_(options.max_wait_seconds.value_or(Executor::no_limit)),
      options_(options) {
  check_option("seconds", options.seconds, 0, 1e12);
  check_option("slice_seconds", options.slice_seconds, 1e-3, 1e12);
  check_option("duty", options.duty, 0.01, 1);
  check_option("max_celsius", options.max_celsius, 1, 150);
  check_option("checkpoint_seconds", options.checkpoint_seconds, 1e-3, 1e12);
  check_option("progress_seconds", options.progress_seconds, 1e-3, 1e12);
  if (options.shard && options.shard->index >= options.shard->count)
    throw Error("a shard's index must be below its count, since it is counted from 0");
  if (options.shard && !options.seed) settings.seed = 0;  // or the shards would overlap
  std::error_code ignored;
  settings.invocation = {std::filesystem::current_path(ignored), options.command};
  if (!options.checkpoint_folder.empty()) settings.jobs_folder = settings.invocation.folder / options.checkpoint_folder;
}

void PublicRun::guard(const std::function<void()>& action) {
  const CallerPolling polling([this] {
    if (options_.on_waiting && !call(options_.on_waiting)) throw Error("the reading was given up");
  });
  try {
    at_boundary(action);
  } catch (const v1::Error&) {
    if (!thrown_) throw;
  }
  if (thrown_) std::rethrow_exception(thrown_);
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

Warn PublicRun::warn() {
  return [this](const std::string& text) { on_warning(text); };
}

Warn PublicRun::note() {
  return [this](const std::string& text) {
    if (options_.on_note && is_leader()) call([&] { options_.on_note(text); });
  };
}

runner::Shard PublicRun::shard() const {
  return options_.shard ? runner::Shard{options_.shard->index, options_.shard->count} : runner::Shard{};
}

bool PublicRun::is_leader() const { return !options_.mpi || network().rank() == 0; }

bool PublicRun::would_resume(const runner::Job& job) const {
  const std::string id = runner::job_id(job_identity(job, settings));
  if (!options_.job_id.empty()) return id == options_.job_id;
  std::error_code ignored;
  return settings.jobs_folder && !settings.fresh && std::filesystem::exists(*settings.jobs_folder / id, ignored);
}

std::function<bool()> PublicRun::is_stopped() {
  return [this] { return next_command() == runner::Command::quit; };
}

void PublicRun::catch_signals() {
  if (options_.stop_on_signals && !signals_) signals_.emplace();
}

bool prefers_cpu(std::string_view devices, const v1::RunOptions& options, double cpu_seconds) {
  constexpr double seconds_to_open_and_compile = 0.5;  // an H100, and a small kernel
  return devices.empty() && !options.mpi && !options.max_celsius && cpu_seconds < seconds_to_open_and_compile;
}

Devices PublicRun::open_devices(std::string_view list) {
  catch_signals();
  Devices devices;
  try {
    devices = runner::open_devices(list, warn());
  } catch (const Error& error) {
    if (is_leader()) throw;
    on_warning(fmt::format("rank {}: {}", network().rank(), error.what()));  // the others go on without it
  }
  for (const runner::MonitoredDevice& one : devices)
    note()(fmt::format("using {} ({})", one.device->info().id, one.device->info().name));
  return devices;
}

void PublicRun::prepare_saving(const runner::Job& job) {
  if (!options_.job_id.empty() && !would_resume(job))
    throw Error("these files and options no longer make job {}; restore them, or run the command anew",
                options_.job_id);
  if (!settings.jobs_folder || !options_.needs_checkpoints) return;
  make_private_folder(*settings.jobs_folder);
  if (access(settings.jobs_folder->c_str(), W_OK) != 0)
    throw Error("cannot write to {}", name_of(*settings.jobs_folder));
}

void PublicRun::run(runner::Job& job, const Devices& devices, const Stages& stages) {
  catch_signals();
  const CallerPolling none(nullptr);  // from here on, a stop must save first
  Clock clock;
  if (!is_leader()) return follow(network(), job, devices, settings.throttle, *this, clock);
  prepare_saving(job);
  stages_ = stages;
  settings.network = options_.mpi ? &network() : nullptr;
  settings.deliver = [this](const runner::Result& result) { return deliver(result); };
  const runner::Result result = run_job(job, devices, settings, *this, clock);
  if (result.is_lost) thrown_ = nullptr;  // this matters more than why the run stopped
  if (result.ending == runner::Ending::error) throw Error("{}", result.error);
  take(result);
}

void PublicRun::end_at_once(v1::Ending ending) {
  outcome.ending = ending;
  if (tell_end_ && is_leader()) call(tell_end_);
}

void PublicRun::take(const runner::Result& result) {
  constexpr std::array endings = {v1::Ending::found, v1::Ending::finished, v1::Ending::time, v1::Ending::stopped,
                                  v1::Ending::failed};
  outcome.ending = endings[size_t(result.ending)];
  outcome.resumed = result.resumed;
  outcome.checkpoint = result.folder;
  set_progress(result.status);
  outcome.profile.clear();
  outcome.pacing.clear();
  add_profiles(result.profiles, outcome);
}

bool PublicRun::deliver(const runner::Result& result) {
  take(result);
  bool is_whole = false;
  const bool has_failed = !call([&] { is_whole = at_boundary(stages_.finish); });
  if (outcome.ending != v1::Ending::failed && (!is_whole || thrown_))
    outcome.ending = has_failed ? v1::Ending::failed : v1::Ending::stopped;
  stages_.describe();
  if (tell_end_) call(tell_end_);
  return is_whole && !thrown_;
}

void PublicRun::set_progress(runner::Status status) {
  if (correct) correct(status);
  v1::Progress& progress = outcome.progress;
  set_totals(progress, status.tested, status.size);
  progress.done = at_most(status.tested / positions_a_candidate, ~u64(0));
  progress.tested = Big(status.tested / positions_a_candidate).get_str();
  progress.space = Big(status.size / positions_a_candidate).get_str();
  progress.seconds = status.seconds;
  progress.rate = status.rate * share_hashed();
  progress.seconds_left = status.may_grow ? std::numeric_limits<double>::infinity()
                                          : Big(status.size - status.tested).get_d() / status.rate;
  progress.is_paused = status.paused;
  progress.devices.clear();
  for (const runner::DeviceStatus& one : status.devices)
    progress.devices.push_back(
        {one.id, one.rate * share_hashed(), one.launch_seconds, one.reading.celsius, one.reading.watts, one.too_hot});
}

void PublicRun::on_resumed(const runner::Resumed& resumed) {
  note()(fmt::format("resuming job {} after {} (--fresh starts again)", resumed.job_id,
                     describe_seconds(resumed.seconds)));
}

void PublicRun::on_status(const runner::Status& status) {
  set_progress(status);
  stages_.describe();
  if (options_.on_progress) call([&] { options_.on_progress(outcome.progress); });
  if (tell_status_) call(tell_status_);
}

void PublicRun::on_warning(const std::string& warning) {
  if (outcome.warnings.size() < 100) outcome.warnings.push_back(warning);
  if (options_.on_warning) call([&] { options_.on_warning(warning); });
}

runner::Command PublicRun::next_command() {
  v1::Control control = v1::Control::none;
  if (options_.control) call([&] { control = options_.control(); });
  is_told_to_stop_ |= control == v1::Control::stop;
  if (is_told_to_stop_ || thrown_ || options_.stop.stop_requested() || (signals_ && StopSignals::came()))
    return runner::Command::quit;
  constexpr std::array commands = {runner::Command::none, runner::Command::show_status, runner::Command::pause,
                                   runner::Command::resume};
  return commands[size_t(control)];
}

void add_profiles(const std::vector<runner::DeviceProfile>& profiles, v1::Outcome& outcome) {
  for (const runner::DeviceProfile& device : profiles) {
    for (const auto& [name, kernel] : device.kernels)
      outcome.profile.push_back({device.id, name, kernel.calls, kernel.seconds, kernel.registers, kernel.occupancy});
    if (device.settled_launches != 0)
      outcome.pacing.push_back({device.id, device.target_seconds, device.longest_seconds, device.settled_launches,
                                device.launches_on_target});
  }
}

void set_totals(v1::Progress& progress, const Big& tested, const Big& size) {
  progress.done = at_most(tested, ~u64(0));
  progress.fraction = size == 0 ? 1 : mpq_class(tested, size).get_d();
  progress.tested = tested.get_str();
  progress.space = size.get_str();
}

std::optional<Big> count_in(const std::string& digits, std::string_view name) {
  std::optional<Big> count = parse_big(digits);
  if (!count && !digits.empty()) throw Error("the {}, '{:.100}', is not a whole number", name, printable(digits));
  return count;
}

}  // namespace quern::detail

namespace quern::v1 {

void leave_mpi(int exit_code) {
  if (const auto network = std::move(detail::joined_network))
    exit_code != 0 ? network->abort(exit_code) : network->leave();
}

void wait_for_background_work() { Executor::wait_for_leftovers(); }

std::string version() { return QUERN_VERSION; }

}  // namespace quern::v1
