// When the lines of a GIMPS folder will be done.
#include <bit>
#include <cmath>
#include <map>

#include "api/prime.h"
#include "device/discovery.h"
#include "gimps/line_work.h"
#include "gimps/work_folder.h"
#include "runner/job_store.h"
#include "tf/tf_job.h"

namespace quern::detail {
namespace {

// A shorter run says more about its start than about its speed.
constexpr double seconds_that_show_a_speed = 5, seconds_to_measure = 1;

// One job of a line. Its cost is in a unit that takes about the same time for all steps of a kind.
struct Step {
  std::string kind;
  double cost;
  std::function<std::unique_ptr<runner::Job>()> make_job;
  // The share of the cost that so many of the job's positions make up.
  std::function<double(const Big& positions, const Big& size)> share = [](const Big& positions, const Big& size) {
    return size == 0 ? 1 : positions.get_d() / size.get_d();
  };
  double done = 0;
};

Step tf_step(const tf::Range& range, const v1::PrimeSettings& settings) {
  return {fmt::format("trial factoring in {} limbs", tf::limbs_for(range.high_bits)),
          range.own_ks().size().get_d() * tf::fp64_squarings(range.exponent, 8), [=] {
            return std::make_unique<tf::TfJob>(tf::WitnessRule(range),
                                               tf::TfOptions{tf::form_named(settings.arithmetic, range.high_bits)});
          }};
}

Step squaring_step(u32 p, double squarings, std::function<std::unique_ptr<runner::Job>()> make_job) {
  return {fmt::format("squarings of up to 2^{} bits", std::bit_width(p)), squarings * p * std::log2(p),
          std::move(make_job)};
}

Step pm1_step(const mersenne::Pm1Request& request, const mersenne::PrimeTest& settings) {
  const mersenne::Bounds bounds = choose_bounds(request);
  const double first = double(bounds.b1) / std::log(2), numbers = double(bounds.b2 - bounds.b1);
  const double second = bounds.has_stage_2() ? mersenne::cost_of_stage_2(bounds.b1, bounds.b2) : 0;
  Step step = squaring_step(request.exponent, first + second,
                            [=] { return std::make_unique<mersenne::Pm1Job>(request, settings); });
  step.share = [=](const Big& done, const Big& size) {
    const double steps = size.get_d() - numbers, in_second = std::max(done.get_d() - steps, 0.0) / (numbers + 1);
    return (first * std::min(done.get_d() / steps, 1.0) + second * in_second) / (first + second);
  };
  return step;
}

class Forecast {
 public:
  Forecast(const v1::GimpsRequest& request, const v1::RunOptions& options)
      : settings_(request.settings),
        run_(options, outcome_),
        folder_(settings_.folder.empty() ? "." : settings_.folder, {}) {}

  std::vector<v1::GimpsLineStatus> make() {
    run_.guard([&] {
      folder_.require_work();
      run_.settings.jobs_folder.reset();
      for (runner::SavedJob& saved : runner::saved_jobs(folder_.path()))
        if (saved.checkpoint) {
          saved.checkpoint->state = {};
          unmatched_.emplace(saved.id, std::move(saved));
        }
      for (const auto& [file, entry] : folder_.lines()) add(file, entry);
      schedule();
    });
    return std::move(lines_);
  }

 private:
  void add(const std::string& file, const gimps::WorkFile::Entry& entry) {
    v1::GimpsLineStatus& status = lines_.emplace_back(v1::GimpsLineStatus{file, entry.text, entry.problem});
    std::vector<Step>& steps = steps_.emplace_back();
    if (!entry.work) return;
    status.exponent = entry.work->number.exponent;
    status.awaited_file = awaited_file(*entry.work, folder_.path());
    if (status.awaited_file) return;
    try {
      steps = steps_of(*entry.work);
      for (Step& step : steps) status.is_running |= look_up(step);
    } catch (const Error& error) {
      status.problem = error.what();
      steps.clear();
    }
  }

  std::vector<Step> steps_of(const gimps::WorkLine& line) {
    if (line.kind == gimps::WorkKind::tf) return {tf_step(tf_range_of(line), settings_)};
    std::vector<Step> steps;
    if (starts_with_pm1(line)) steps.push_back(pm1_step(pm1_request_of(line), with_settings({}, settings_, run_)));
    if (line.kind == gimps::WorkKind::pm1) return steps;
    const u32 p = line.number.exponent;
    const mersenne::PrimeTest test = with_settings(squarings_of(line, folder_.path()), settings_, run_);
    steps.push_back(squaring_step(p, double(test.stop_at.value_or(p)),
                                  [test] { return std::make_unique<mersenne::PrimeJob>(test); }));
    return steps;
  }

  // Takes progress and speed from the step's checkpoint, if it has one. Says whether it is running.
  bool look_up(Step& step) {
    if (unmatched_.empty()) return false;
    const auto saved = unmatched_.extract(runner::job_id(job_identity(*step.make_job(), {})));
    if (!saved) return false;
    const runner::Checkpoint& checkpoint = *saved.mapped().checkpoint;
    step.done = step.share(checkpoint.done.size(), checkpoint.size);
    if (step.done > 0 && checkpoint.seconds >= seconds_that_show_a_speed)
      speeds_.emplace(step.kind, step.done * step.cost / checkpoint.seconds);
    return saved.mapped().running;
  }

  double measure(const Step& step) {
    if (devices_.empty()) devices_ = run_.open_devices(settings_.devices);
    run_.note()("measuring the speed of " + step.kind);
    runner::RunOptions options{.throttle = run_.settings.throttle, .seconds = seconds_to_measure};
    for (Clock clock;; *options.seconds *= 4) {
      const runner::Result result = run_job(*step.make_job(), {devices_.at(0)}, options, run_, clock);
      if (result.ending == runner::Ending::error) throw Error("{}", result.error);
      if (result.ending == runner::Ending::interrupted) throw Error("the measurement was interrupted");
      const runner::DeviceProfile& profile = result.profiles.at(0);
      const bool is_steady = result.ending == runner::Ending::time && profile.steady_seconds > *options.seconds / 4;
      const double seconds = is_steady ? profile.steady_seconds : std::max(result.status.seconds, 1e-4);
      const double share =
          step.share(is_steady ? Big(profile.steady_positions) : result.status.tested, result.status.size);
      if (share > 0) return step.cost * share / seconds;
    }
  }

  double seconds_left_of(const Step& step) {
    if (step.cost == 0) return 0;
    if (!speeds_.contains(step.kind)) speeds_[step.kind] = measure(*costliest_.at(step.kind));
    return (1 - step.done) * step.cost / speeds_[step.kind];
  }

  // Each line goes to the device that is free first, and those that are running have theirs already.
  void schedule() {
    for (const std::vector<Step>& steps : steps_)
      for (const Step& step : steps)
        if (const Step*& most = costliest_[step.kind]; most == nullptr || most->cost < step.cost) most = &step;
    const auto running = size_t(std::ranges::count_if(lines_, &v1::GimpsLineStatus::is_running));
    std::vector<double> free_after(
        std::max({running, device::choose_devices(settings_.devices).devices.size(), size_t(1)}));
    std::map<u32, double> exponent_free_after;
    for (const bool is_running : {true, false})
      for (size_t index = 0; index < lines_.size(); ++index) {
        v1::GimpsLineStatus& line = lines_[index];
        if (line.is_running != is_running || steps_[index].empty()) continue;
        double cost = 0, done = 0, &end = *std::ranges::min_element(free_after);
        end = std::max(end, exponent_free_after[line.exponent]);
        for (const Step& step : steps_[index]) {
          cost += step.cost;
          done += step.done * step.cost;
          end += seconds_left_of(step);
        }
        line.fraction = cost > 0 ? done / cost : 0;
        line.seconds_left = exponent_free_after[line.exponent] = end;
      }
  }

  const v1::PrimeSettings& settings_;
  v1::Outcome outcome_;
  PublicRun run_;
  gimps::WorkFolder folder_;
  Devices devices_;
  std::map<std::string, runner::SavedJob> unmatched_;
  std::map<std::string, double> speeds_;
  std::map<std::string, const Step*> costliest_;
  std::vector<v1::GimpsLineStatus> lines_;
  std::vector<std::vector<Step>> steps_;  // of each line
};

}  // namespace
}  // namespace quern::detail

namespace quern::v1 {

std::vector<GimpsLineStatus> gimps_status(const GimpsRequest& request, const RunOptions& options) {
  return detail::Forecast(request, options).make();
}

}  // namespace quern::v1
