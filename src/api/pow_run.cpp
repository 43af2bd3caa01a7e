#include "api/pow_run.h"

#include <cmath>

#include "base/text.h"
#include "device/cpu.h"

namespace quern::detail {
namespace {

std::string forecast(const pow::PowJob& job, const Devices& devices) {
  double rate = 0;
  for (const runner::MonitoredDevice& one : devices) rate += job.expected_rate(one.device->info());
  if (job.difficulty().is_open()) {
    const int bits = int(std::log2(3600 * rate));
    return fmt::format("expect {} zero bits in about {}; each further bit doubles that", bits,
                       describe_seconds(std::ldexp(1, bits) / rate));
  }
  const double tries = job.expected_tries(), chance = -std::expm1(-job.size().get_d() / tries);
  return fmt::format(
      "expect {}tries, about {}{}", with_si_prefix(tries) + (tries < 999.5 || tries >= 1e21 ? "" : " "),
      describe_seconds(tries / rate),
      chance < 0.99 ? fmt::format("; the chance that the candidates hold an answer is {:.2g}%", 100 * chance) : "");
}

}  // namespace

void run_pow_job(pow::PowJob& job, const std::string& devices, PublicRun& run, v1::PowOutcome& outcome,
                 const std::function<v1::Hit(const pow::PowHit&)>& describe,
                 const std::function<void(const pow::PowHit&)>& announce) {
  outcome.has_goal = !job.difficulty().is_open();
  const bool streams = !outcome.has_goal || job.wanted() == pow::Wanted::all;
  const auto size = double(at_most(job.size(), ~u64(0)));
  const double tries = streams ? size : std::min(size, job.expected_tries());
  const auto seconds_on = [&job, tries](const gpu::DeviceInfo& device) { return tries / job.expected_rate(device); };
  run.settings.throttle.expected_seconds = seconds_on;
  const bool is_quick = prefers_cpu(devices, run.options(), seconds_on(device::describe_cpu(device::chosen_isa())));
  if (is_quick) run.settings.jobs_folder.reset();  // waiting for the disk would be much of its time
  if (streams) job.deliver_to([&](std::span<const pow::PowHit> hits) { std::ranges::for_each(hits, announce); });

  const Devices opened = run.open_devices(is_quick ? "cpu" : devices);
  if (run.is_leader()) run.note()(forecast(job, opened));
  const auto describe_best = [&] {
    if (job.best()) outcome.best = describe(*job.best());
    outcome.expected_seconds = job.expected_tries() / outcome.progress.rate;
  };
  const auto finish = [&] {
    if (outcome.ending == v1::Ending::found && job.best()) announce(*job.best());
    return true;
  };
  run.run(job, opened, {describe_best, finish});
}

}  // namespace quern::detail
