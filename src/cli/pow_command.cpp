#include "cli/pow_command.h"

#include <cmath>

#include "cli/commands.h"
#include "device/cpu.h"

namespace quern::cli {
namespace {

// Opening a card and loading a cached kernel, on an H100.
constexpr double gpu_start_seconds = 0.35;

bool streams_its_hits(const pow::PowJob& job) { return job.difficulty().is_open() || job.wanted() == pow::Wanted::all; }

}  // namespace

std::string PowPresenter::first_word(const std::vector<runner::MonitoredDevice>& monitored) const {
  double rate = 0;
  for (const runner::MonitoredDevice& one : monitored) rate += job_.expected_rate(one.device->info());
  if (job_.difficulty().is_open()) {
    const int bits = int(std::log2(3600 * rate));
    return fmt::format("expect {} zero bits in about {}; each further bit doubles that", bits,
                       describe_seconds(std::ldexp(1, bits) / rate));
  }
  const double tries = job_.expected_tries(), chance = -std::expm1(-job_.size().get_d() / tries);
  return fmt::format(
      "expect {}tries, about {}{}", with_si_prefix(tries) + (tries < 999.5 || tries >= 1e21 ? "" : " "),
      describe_seconds(tries / rate),
      chance < 0.99 ? fmt::format("; the chance that the candidates hold an answer is {:.2g}%", 100 * chance) : "");
}

void PowPresenter::print_hits(std::span<const pow::PowHit> hits) {
  if (!streams_its_hits(job_)) return;
  for (const pow::PowHit& hit : hits) announce(hit);
}

std::string PowPresenter::describe_goal(const runner::Status& status) const {
  const std::string wait = describe_seconds(job_.expected_tries() / status.rate);
  if (!job_.difficulty().is_open()) return "a hit every ~" + wait;
  return job_.best() ? fmt::format("best {} bits, next in ~{}", pow::leading_zeros(job_.best()->digest), wait) : "";
}

void PowPresenter::add_goal(Json& object, const runner::Status& status) const {
  object.number("expected_seconds", job_.expected_tries() / status.rate);
  if (job_.difficulty().is_open() && job_.best())
    object.integer("best", pow::leading_zeros(job_.best()->digest)).text("best_text", job_.best()->candidate);
}

int PowPresenter::conclude(runner::Ending ending) {
  const std::optional<pow::PowHit>& best = job_.best();
  if (ending == runner::Ending::found && best) announce(*best);
  if (ending == runner::Ending::found || (streams_its_hits(job_) && best) ||
      (job_.difficulty().is_open() && ending == runner::Ending::time))
    return exit_ok;
  return ending == runner::Ending::time ? exit_time : exit_no;
}

int run_pow_job(pow::PowJob& job, Options options, PowPresenter& presenter) {
  const double size = double(at_most(job.size(), ~u64(0)));
  const double tries = streams_its_hits(job) ? size : std::min(size, job.expected_tries());
  options.run.throttle.expected_seconds = [&](const gpu::DeviceInfo& device) {
    return tries / job.expected_rate(device);
  };
  if (options.devices.empty() && !options.mpi &&
      tries / job.expected_rate(device::describe_cpu(device::chosen_isa())) < gpu_start_seconds) {
    options.devices = "cpu";
    options.saves = false;  // waiting for the disk would be much of its time
  }
  return run_long_command(job, with_fixed_start(std::move(options)), presenter);
}

}  // namespace quern::cli
