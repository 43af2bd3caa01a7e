#include "base/text.h"
#include "bench/measure.h"
#include "cli/commands.h"
#include "cli/long_command.h"
#include "cli/status_text.h"

namespace quern::cli {
namespace {

std::string bench_line(const std::string& device, const bench::Workload& work, const bench::Measurement& measured) {
  const auto in_units = [&](double rate) {
    return with_si_prefix(rate) +
           (work.unit == "hashes" ? "H/s" : fmt::format("{}{}/s", rate < 999.5 ? "" : " ", work.unit));
  };
  std::string line = fmt::format("{:<10}{:<13} {:<16}{:>10}", device, work.subject, work.part, in_units(measured.rate));
  if (work.traffic != 0) line += fmt::format(", {:.1f} us each", 1e6 / measured.rate);
  if (const auto& ceiling = measured.ceiling)
    line += fmt::format(", {:.0f}% of {} ({})", 100 * measured.rate / ceiling->rate, in_units(ceiling->rate),
                        ceiling->limit);
  return line;
}

Json bench_event(const std::string& device, const bench::Workload& work, const bench::Measurement& measured) {
  Json object = event("bench").text("device", device).text("hash", work.subject).text("work", work.part);
  object.number("rate", measured.rate).text("unit", work.unit);
  if (measured.ceiling) object.number("ceiling", measured.ceiling->rate).text("limit", measured.ceiling->limit);
  return object;
}

}  // namespace

int run_bench(const Options& options) {
  const std::optional<hash::Expression> hash = hash_of(options);
  bool has_measured = false;
  for (const runner::MonitoredDevice& monitored : open_equipment(options)) {
    const gpu::DeviceInfo& device = monitored.device->info();
    const std::vector<bench::Workload> workloads = bench::choose_workloads(options.operands, hash, *monitored.device);
    if (workloads.empty()) continue;
    const std::optional<gpu::CardLimits> card = card_limits(device);
    if (!options.quiet) {
      tell(fmt::format("{} is {}", device.id, device.name));
      tell(card ? fmt::format("its ceilings come from {} multiprocessors at {}Hz, and memory at {}B/s",
                              card->multiprocessors, with_si_prefix(card->hertz), with_si_prefix(card->bytes_a_second))
                : "its ceilings are not known");
    }
    if (device.is_gpu && workloads.size() > 1) {
      if (!options.quiet) tell("compiling kernels, which for all parts takes about half a minute the first time");
      compile_ahead(workloads, monitored.device);
    }
    for (const bench::Workload& work : workloads) {
      const bench::Measurement measured = measure(work, monitored, card, options.run);
      print(options.json ? bench_event(device.id, work, measured).str() : bench_line(device.id, work, measured));
      flush_results();
      if (options.profile) tell_profiles(measured.profiles);
      has_measured = true;
    }
  }
  if (!has_measured)
    throw Error("none of these parts suits {}", hash ? hash->name() : "a device without double precision");
  return finished(options);
}

}  // namespace quern::cli
