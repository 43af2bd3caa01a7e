// A GIMPS folder: each device takes lines from it, in a thread of its own.
#include <atomic>
#include <limits>
#include <list>

#include "api/gimps_line.h"
#include "base/background.h"
#include "gimps/line_work.h"

namespace quern::detail {
namespace {

// Work that uses what its starter owns, and so is waited for.
struct Joined : Background<void> {
  using Background::Background;
  Joined(const Joined&) = delete;
  ~Joined() { wait(); }
};

class WorkShift {
 public:
  WorkShift(const v1::GimpsRequest& request, const v1::RunOptions& options)
      : request_{request.settings,
                 request.waits,
                 [this, tell = in_turn(request.on_result)](const std::string& line) {
                   // AutoPrimeNet may have registered the line while it ran.
                   if (line.find("\"aid\":") != std::string::npos) warn_of_autoprimenet();
                   tell(line);
                 },
                 {in_turn(request.test_events.on_status), in_turn(request.test_events.on_end)},
                 {in_turn(request.pm1_events.on_status), in_turn(request.pm1_events.on_end)},
                 {in_turn(request.tf_events.on_status), in_turn(request.tf_events.on_end)}},
        run_(options, outcome_),
        folder_(request.settings.folder.empty() ? "." : request.settings.folder,
                {in_turn(run_.note()), in_turn(run_.warn()), [this] { return should_stop(); }}) {}

  v1::Outcome run() {
    run_.guard([&] {
      if (!request_.waits || !std::filesystem::is_directory(folder_.path())) folder_.require_work();
      const Devices devices = run_.open_devices(request_.settings.devices);
      const double start = Clock().now();
      deadline_ = start + run_.options().seconds.value_or(deadline_);
      working_ = devices.size();
      has_company_ = devices.size() > 1;
      std::list<Joined> threads;
      for (const runner::MonitoredDevice& one : devices) threads.emplace_back([this, one] { work_or_fail(one); });
      for (const Joined& thread : threads) {
        while (!thread.wait_for(0.1)) {  // ThreadSanitizer holds a signal back until this thread wakes
          const std::lock_guard lock(calling_);
          if (run_.options().on_waiting) run_.call(run_.options().on_waiting);
        }
        thread.get();
      }

      outcome_.ending = ending_;
      outcome_.progress.seconds = Clock().now() - start;
      if (ending_ == v1::Ending::finished) run_.note()(why_all_is_done());
    });
    return std::move(outcome_);
  }

 private:
  // The caller's callbacks come one at a time, and one that throws stops all devices.
  template <class Argument>
  std::function<void(Argument)> in_turn(const std::function<void(Argument)>& callback) {
    return [this, callback](Argument argument) {
      const std::lock_guard lock(calling_);
      if (callback) run_.call([&] { callback(argument); });
    };
  }

  v1::Control next_control(bool has_the_keys) {
    const std::lock_guard lock(calling_);
    const runner::Command command = run_.next_command();
    if (command == runner::Command::quit) ending_ = v1::Ending::stopped;
    if (Clock().now() >= deadline_) end_with(v1::Ending::time);
    return ending_ == v1::Ending::stopped ? v1::Control::stop : has_the_keys ? v1::Control(command) : v1::Control::none;
  }

  bool should_stop() { return next_control(false), ending_ != v1::Ending::finished; }

  void end_with(v1::Ending ending) {
    auto none = v1::Ending::finished;
    ending_.compare_exchange_strong(none, ending);
  }

  Warn labelled(const Warn& tell, const std::string& id) {
    return [label = has_company_ ? id + ": " : "", told = in_turn(tell)](const auto& text) { told(label + text); };
  }

  void warn_of_autoprimenet() {
    if (has_warned_.exchange(true)) return;
    in_turn(run_.warn())(
        "a line has an assignment id, but AutoPrimeNet drops the results of programs that it does not know, quern "
        "among them, in silence. They stay in the results file; the manual's page gimps.md says how to send them.");
  }

  std::string why_all_is_done() const {
    const auto lines = folder_.lines();
    const auto waits = [&](const auto& line) {
      return line.second.work && awaited_file(*line.second.work, folder_.path());
    };
    if (lines.empty()) return "there is no more work in " + name_of(folder_.path());
    if (!std::ranges::all_of(lines, waits))
      return "other processes have all the work that is left in " + name_of(folder_.path());
    return fmt::format("the lines that are left in {} lack their input; --wait waits for it", name_of(folder_.path()));
  }

  // Its line stays in the file. Only the failure of the last device ends the work.
  void work_or_fail(const runner::MonitoredDevice& device) {
    try {
      work(device);
    } catch (const gimps::StoppedWaiting&) {
      return;
    } catch (const std::exception& error) {
      if (--working_ == 0) throw;
      in_turn(run_.warn())(fmt::format("{} takes no more work: {}", device.device->info().id, error.what()));
    }
  }

  void work(const runner::MonitoredDevice& device) {
    const std::string& id = device.device->info().id;
    const auto worker = u32(id == "cpu" ? 0 : std::stoul(id.substr(id.find(':') + 1)));
    std::unique_ptr<Joined> on_host;  // a line of ours that no longer needs the device
    for (u32 rests = 0; !should_stop();) {
      if (on_host && on_host->is_ready()) std::exchange(on_host, nullptr)->get();
      std::unique_lock lock(taking_);
      // A device that is busy may fail, and leave its line to us.
      const bool is_anyone_busy = busy_ != 0;
      std::optional<gimps::Assignment> assignment = folder_.take(worker);
      if (assignment) {
        ++busy_;
        lock.unlock();
        rests = 0;
        if (!assignment->line.id.empty()) warn_of_autoprimenet();
        std::unique_ptr<Joined> rest_of_line = use_device(std::move(*assignment), device);
        // One at a time, or quick lines with slow GCDs would pile up.
        if (rest_of_line) std::swap(on_host, rest_of_line);
        if (rest_of_line) rest_of_line->get();
        continue;
      }
      lock.unlock();
      // A process that was killed keeps its line until the driver has let go of its card.
      if (!is_anyone_busy && !request_.waits && (rests >= 2 || !folder_.has_lines())) break;
      if (rests++ == 0 && request_.waits)
        labelled(run_.note(), id)("waiting for more work in " + name_of(folder_.path()));
      rest();
    }
    if (on_host) on_host->get();
  }

  // Returns when the line is done, or with the rest of it once that can spare the device.
  std::unique_ptr<Joined> use_device(gimps::Assignment assignment, const runner::MonitoredDevice& device) {
    const auto is_spared = std::make_shared<std::atomic<bool>>(false);
    v1::RunOptions options = run_.options();
    if (options.seconds) options.seconds = std::max(deadline_ - Clock().now(), 1e-3);
    options.checkpoint_folder = folder_.path();
    options.on_waiting = nullptr;
    options.job_id.clear();  // a work file decides for itself which of its lines comes next
    options.on_progress = in_turn(options.on_progress);
    options.on_note = labelled(run_.note(), device.device->info().id);
    options.on_warning = labelled(run_.warn(), device.device->info().id);
    options.control = [=, this] {
      return !*is_spared                       ? next_control(!has_company_)
             : ending_ == v1::Ending::finished ? v1::Control::none
                                               : v1::Control::stop;
    };
    const auto spare = [is_spared, note = options.on_note] {
      if (!is_spared->exchange(true)) note("the host finishes this, while the device goes on");
    };
    auto line = std::make_unique<Joined>([=, this, taken = std::move(assignment)]() mutable {
      const std::shared_ptr<void> until_the_end(nullptr, [this](void*) { --busy_; });
      end_with(run_work_line(folder_, std::move(taken), request_, options, device, spare));
    });
    while (!line->wait_for(0.1))
      if (*is_spared) return line;
    line->get();
    return nullptr;
  }

  // A second, or until a line has been finished.
  void rest() {
    Clock clock;
    const size_t busy = busy_;
    for (int i = 0; i < 10 && !should_stop() && busy_ >= busy; ++i) clock.sleep_until(clock.now() + 0.1);
  }

  std::mutex calling_, taking_;
  const v1::GimpsRequest request_;
  v1::Outcome outcome_;
  PublicRun run_;
  gimps::WorkFolder folder_;
  double deadline_ = std::numeric_limits<double>::infinity();
  std::atomic<v1::Ending> ending_ = v1::Ending::finished;
  std::atomic<size_t> working_ = 0, busy_ = 0;  // devices, and lines
  std::atomic<bool> has_warned_ = false;
  bool has_company_ = false;
};

}  // namespace
}  // namespace quern::detail

namespace quern::v1 {

Outcome work_for_gimps(const GimpsRequest& request, const RunOptions& options) {
  return detail::WorkShift(request, options).run();
}

}  // namespace quern::v1
