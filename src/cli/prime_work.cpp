// `prime work`: each device takes lines from the folder, in a thread of its own.
#include <atomic>
#include <future>
#include <limits>

#include "cli/commands.h"
#include "cli/controls.h"
#include "cli/prime.h"
#include "cli/prime_line.h"
#include "cli/status_text.h"

namespace quern::cli {
namespace {

class WorkShift {
 public:
  explicit WorkShift(Options options)
      : options_(std::move(options)),
        folder_(options_.prime.folder.value_or(std::filesystem::current_path()),
                {options_.quiet ? [](const std::string&) {} : Warn(tell), warn, [this] { return should_stop(); }}) {
    options_.run.jobs_folder = folder_.path();
  }

  int run() {
    if (!folder_.exists() && (!options_.prime.waits || !std::filesystem::is_directory(folder_.path())))
      throw Error("there is no work file {}, nor a worktodo-0.txt; name its folder with --dir, or use --wait",
                  name_of(folder_.path() / "worktodo.txt"));
    catch_stop_signals();
    const std::vector<runner::MonitoredDevice> monitored = open_equipment(options_);
    const double start = Clock().now();
    if (options_.run.seconds) deadline_ = start + *options_.run.seconds;
    working_ = monitored.size();
    std::vector<std::future<void>> threads;
    for (const runner::MonitoredDevice& one : monitored)
      threads.push_back(std::async(std::launch::async, &WorkShift::work_or_fail, this, one, monitored.size() > 1));
    for (auto& thread : threads) thread.wait();
    for (auto& thread : threads) thread.get();

    const int exit_code = ending_;
    if (exit_code == exit_ok && !options_.quiet)
      tell((folder_.has_lines() ? "other processes have all the work that is left in " : "there is no more work in ") +
           name_of(folder_.path()));
    Json done = event("done").text("status", exit_code == exit_ok     ? "finished"
                                             : exit_code == exit_time ? "time"
                                                                      : "interrupted");
    if (options_.json) print(add_totals(done, {0, 0, Clock().now() - start}));
    return exit_code;
  }

 private:
  bool should_stop() {
    if (stop_was_signalled()) ending_ = exit_interrupted;
    if (Clock().now() >= deadline_) end_with(exit_time);
    return ending_ != exit_ok;
  }

  void end_with(int exit_code) {
    int none = exit_ok;
    ending_.compare_exchange_strong(none, exit_code);
  }

  // Its line stays in the file. Only the failure of the last device ends the command.
  void work_or_fail(const runner::MonitoredDevice& monitored, bool has_company) {
    const std::string& id = monitored.device->info().id;
    try {
      work({.monitored = monitored, .label = has_company ? id + ": " : ""});
    } catch (const gimps::StoppedWaiting&) {
      return;
    } catch (const OutputClosed&) {
      ending_ = exit_interrupted;
    } catch (const std::exception& error) {
      if (--working_ == 0) throw;
      warn(fmt::format("{} takes no more work: {}", id, error.what()));
    }
  }

  void work(const Setting& setting) {
    const std::string& id = setting.monitored->device->info().id;
    const auto worker = u32(id == "cpu" ? 0 : std::stoul(id.substr(id.find(':') + 1)));
    std::future<void> on_host;  // a line of ours that no longer needs the device
    for (u32 rests = 0; !should_stop();) {
      if (on_host.valid() && on_host.wait_for(std::chrono::seconds(0)) == std::future_status::ready) on_host.get();
      std::unique_lock lock(taking_);
      // A device that is busy may fail, and leave its line to us.
      const bool is_anyone_busy = busy_.use_count() > 1;
      std::optional<gimps::Assignment> assignment = folder_.take(worker);
      if (assignment) {
        std::shared_ptr<int> is_busy = busy_;
        lock.unlock();
        rests = 0;
        std::future<void> rest_of_line = use_device(std::move(*assignment), setting, std::move(is_busy));
        // One at a time, or quick lines with slow GCDs would pile up.
        if (rest_of_line.valid()) std::swap(on_host, rest_of_line);
        if (rest_of_line.valid()) rest_of_line.get();
        continue;
      }
      lock.unlock();
      // A process that was killed keeps its line until the driver has let go of its card.
      if (!is_anyone_busy && !options_.prime.waits && (rests >= 2 || !folder_.has_lines())) break;
      if (rests++ == 0 && options_.prime.waits && !options_.quiet)
        tell(fmt::format("{}waiting for more work in {}", setting.label, name_of(folder_.path())));
      rest();
    }
    if (on_host.valid()) on_host.get();
  }

  // Returns when the line is done, or with the rest of it once that can spare the device.
  std::future<void> use_device(gimps::Assignment assignment, Setting setting, std::shared_ptr<int> is_busy) {
    Options options = options_;
    if (options.run.seconds) options.run.seconds = std::max(deadline_ - Clock().now(), 1e-3);
    const auto is_spared = std::make_shared<std::atomic<bool>>(false);
    setting.on_device_spared = [is_spared] { *is_spared = true; };
    setting.is_called_off = [this] { return should_stop(); };
    std::future<void> line = std::async(std::launch::async, [this, options, setting, assignment = std::move(assignment),
                                                             is_busy = std::move(is_busy)]() mutable {
      const std::shared_ptr<int> until_the_end = std::move(is_busy);
      end_with(run_work_line(folder_, std::move(assignment), options, setting));
    });
    while (line.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready)
      if (*is_spared) return line;
    line.get();
    return {};
  }

  // A second, or until a line has been finished.
  void rest() {
    Clock clock;
    const auto busy = busy_.use_count();
    for (int i = 0; i < 10 && !should_stop() && busy_.use_count() >= busy; ++i) clock.sleep_until(clock.now() + 0.1);
  }

  Options options_;
  gimps::WorkFolder folder_;
  double deadline_ = std::numeric_limits<double>::infinity();
  std::atomic<int> ending_ = exit_ok;
  std::atomic<size_t> working_ = 0;
  std::mutex taking_;
  const std::shared_ptr<int> busy_ = std::make_shared<int>();  // each line that is being done holds a copy
};

}  // namespace

int run_prime_work(const Options& options) { return WorkShift(options).run(); }

}  // namespace quern::cli
