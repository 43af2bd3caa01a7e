#include "cli/long_command.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/controls.h"
#include "cli/status_text.h"
#include "runner/cluster.h"
#include "runner/job_store.h"
#include "runner/open_devices.h"

namespace quern::cli {
namespace {

class Console final : public runner::Listener {
 public:
  Console(const Options& options, Presenter& presenter, const Setting& setting)
      : options_(options), presenter_(presenter), setting_(setting) {}

  const Setting& setting() const { return setting_; }
  bool is_alone() const { return !options_.mpi && setting_.label.empty() && !has_spared_device_; }
  bool is_live() const { return has_live_line() && !options_.quiet && !options_.json && is_alone(); }

  void on_resumed(const runner::Resumed& resumed) override {
    on_note(fmt::format("resuming job {} after {} (--fresh starts again)", resumed.job_id,
                        describe_seconds(resumed.seconds)));
  }

  void on_status(const runner::Status& status) override {
    const bool asked = std::exchange(status_was_asked_for_, false);
    if (setting_.on_status) setting_.on_status(status);
    const std::string line = setting_.label + presenter_.describe(status);
    if (options_.json && (!options_.quiet || options_.status_every || asked)) {
      Json object = status_event(status);
      presenter_.add_goal(object, status);
      write_results([&] { print(object); });
    } else if (is_live() && !asked) {
      show_live_line(line);
    } else if ((!options_.quiet && !has_spared_device_) || asked) {
      tell(line);
    }
  }

  void on_note(const std::string& note) {
    if (!options_.quiet) tell(setting_.label + note);
  }

  void on_warning(const std::string& warning) override { warn(setting_.label + warning); }

  runner::Command next_command() override {
    if (stop_was_signalled() || reader_is_gone_) return runner::Command::quit;
    if (setting_.on_device_spared && presenter_.can_spare_device() && !std::exchange(has_spared_device_, true)) {
      keyboard_.release();
      on_note("the host finishes this, while the device goes on");
      setting_.on_device_spared();
    }
    if (has_spared_device_ && setting_.is_called_off()) return runner::Command::quit;
    const runner::Command command =
        !is_alone() || !options_.reads_keys ? runner::Command::none : keyboard_.next_command();
    status_was_asked_for_ = command == runner::Command::show_status;
    return command;
  }

  bool deliver(const runner::Result& result) {
    if (result.ending == runner::Ending::exhausted && !presenter_.follow_up()) return false;
    write_results([&] {
      presenter_.print_held_hits(result.status);
      if (result.ending == runner::Ending::exhausted && setting_.print_results) setting_.print_results();
      if (result.ending != runner::Ending::interrupted && result.ending != runner::Ending::error)
        exit_code = presenter_.conclude(result.ending);
      commit_results();
    });
    return !reader_is_gone_;
  }

  int exit_code = exit_interrupted;

  void write_results(const std::function<void()>& write) {
    try {
      write();
      flush_results();
    } catch (const OutputClosed&) {
      reader_is_gone_ = true;
    }
  }

 private:
  const Options& options_;
  Presenter& presenter_;
  const Setting& setting_;
  Keyboard keyboard_;
  bool status_was_asked_for_ = false, reader_is_gone_ = false, has_spared_device_ = false;
};

runner::RunOptions seeded(const Options& options) {
  runner::RunOptions run = options.run;
  if (options.shard && !run.seed) run.seed = 0;  // or the shards would overlap
  return run;
}

runner::RunOptions run_options(const runner::Job& job, const Options& options, bool live) {
  runner::RunOptions run = seeded(options);
  run.status_every = options.status_every.value_or(live ? 0.5 : 10);
  if (options.saves && !run.jobs_folder && std::ranges::count(options.word_files, "-") == 0)
    run.jobs_folder = jobs_folder();
  std::error_code ignored;
  run.invocation = {std::filesystem::current_path(ignored), options.as_typed};
  if (!options.resumed_id.empty() && options.resumed_id != runner::job_id(job_identity(job, run)))
    throw Error("these files and options no longer make job {}; restore them, or run the command anew",
                options.resumed_id);
  return run;
}

int finish(const runner::Result& result, const Options& options, Presenter& presenter, Console& console) {
  const char* whole = presenter.is_search() ? "exhausted" : "finished";
  const std::array names = {"found", whole, "time", "interrupted", "error"};
  const std::array phrases = {"found", whole, "stopped", "interrupted"};
  const auto ending = size_t(result.ending);
  if (options.profile) tell_profiles(result.profiles);
  if (result.ending != runner::Ending::error) {
    console.on_note(fmt::format("{} after {}: {}", phrases[ending], describe_seconds(result.status.seconds),
                                presenter.describe_totals(result.status)));
    if (const std::string last = presenter.last_word(); !last.empty()) console.on_note(last);
  }
  Json done = event("done").text("status", names[ending]);
  presenter.add_goal(add_totals(done, result.status), result.status);
  if (result.ending == runner::Ending::error) throw FailedRun(result.error, done);
  if (options.json && !console.setting().monitored) console.write_results([&] { print(done); });
  return result.ending == runner::Ending::interrupted ? exit_interrupted : console.exit_code;
}

// A rank may have no device: the others go on without it.
int follow_rank_zero(runner::Job& job, const Options& options, runner::Network& network, Console& console) {
  std::vector<runner::MonitoredDevice> monitored;
  try {
    monitored = open_equipment(options);
  } catch (const Error& error) {
    console.on_warning(fmt::format("rank {}: {}", network.rank(), error.what()));
  }
  Clock clock;
  follow(network, job, monitored, options.run.throttle, console, clock);
  return exit_ok;
}

}  // namespace

std::string Presenter::describe(const runner::Status& status) const {
  return describe_status(status, describe_goal(status));
}

std::string Presenter::describe_totals(const runner::Status& status) const {
  return fmt::format("{} tested, at {}H/s", status.tested.get_str(), with_si_prefix(status.rate));
}

Path jobs_folder() { return xdg_folder("XDG_STATE_HOME", ".local/state") / "jobs"; }

std::vector<runner::MonitoredDevice> open_equipment(const Options& options, std::string_view default_list) {
  // Closing a device can take as long as it hangs, so the end of the process does it.
  static auto& kept_open = *new std::vector<std::shared_ptr<device::Device>>;
  std::vector<runner::MonitoredDevice> monitored =
      runner::open_devices(options.devices.empty() ? default_list : options.devices, warn);
  for (const runner::MonitoredDevice& one : monitored) kept_open.push_back(one.device);
  return monitored;
}

bool would_resume(const runner::Job& job, const Options& options) {
  const std::string id = runner::job_id(job_identity(job, seeded(options)));
  if (!options.resumed_id.empty()) return id == options.resumed_id;
  std::error_code ignored;
  return options.saves && !options.run.fresh && std::filesystem::exists(jobs_folder() / id, ignored);
}

int run_long_command(runner::Job& job, const Options& options, Presenter& presenter, const Setting& setting) {
  Console console(options, presenter, setting);
  runner::RunOptions run = run_options(job, options, console.is_live());
  presenter.write_results = [&](const std::function<void()>& write) { console.write_results(write); };
  run.deliver = [&](const runner::Result& result) { return console.deliver(result); };
  catch_stop_signals();
  run.network = options.mpi ? &network() : nullptr;
  const bool follows = run.network != nullptr && run.network->rank() != 0;
  if (follows) return follow_rank_zero(job, options, *run.network, console);

  const std::vector<runner::MonitoredDevice> monitored =
      setting.monitored ? std::vector{*setting.monitored} : open_equipment(options);
  for (const runner::MonitoredDevice& one : monitored)
    console.on_note(fmt::format("using {} ({})", one.device->info().id, one.device->info().name));
  if (const std::string first = presenter.first_word(monitored); !first.empty()) console.on_note(first);
  if (console.is_live() && options.reads_keys && Keyboard::is_available())
    console.on_note("keys: s status, p pause, r resume, q quit");
  Clock clock;
  return finish(run_job(job, monitored, run, console, clock), options, presenter, console);
}

}  // namespace quern::cli
