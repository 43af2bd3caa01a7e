#include "api/hash.h"
#include "api/public_run.h"
#include "base/text.h"
#include "bench/measure.h"
#include "cli/long_command.h"
#include "cli/search_options.h"
#include "runner/open_devices.h"

namespace quern::cli {
namespace {

std::string bench_line(const std::string& device, const bench::Workload& work, const bench::Measurement& measured) {
  const auto in_units = [&](double rate) {
    if (work.unit == "GHz-days") return fmt::format("{:.0f} GHz-days a day", 86400 * rate);
    return with_si_prefix(rate) +
           (work.unit == "hashes" ? "H/s" : fmt::format("{}{}/s", rate < 999.5 ? "" : " ", work.unit));
  };
  std::string line = fmt::format("{:<10}{:<13} {:<16}{:>10}", device, work.subject, work.part, in_units(measured.rate));
  if (work.traffic != 0 && work.unit != "hashes") line += fmt::format(", {:.1f} us each", 1e6 / measured.rate);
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

class BenchCommand final : public LongCommand {
  Options options() override {
    return hash_.options() + device_options() + pace_options() + memory_options() + output_options();
  }

  void measure_all(const std::vector<bench::Workload>& workloads, const runner::MonitoredDevice& monitored) {
    const gpu::DeviceInfo& device = monitored.device->info();
    const std::optional<gpu::CardLimits> card = card_limits(device);
    note(fmt::format("{} is {}", device.id, device.name));
    note(card ? fmt::format("its ceilings come from {} multiprocessors at {}Hz, and memory at {}B/s",
                            card->multiprocessors, with_si_prefix(card->hertz), with_si_prefix(card->bytes_a_second))
              : "its ceilings are not known");
    if (device.is_gpu && workloads.size() > 1) {
      note("compiling kernels, which for all parts takes about half a minute the first time");
      compile_ahead(workloads, monitored.device);
    }
    for (const bench::Workload& work : workloads) {
      const bench::Measurement measured =
          measure(work, monitored, card, {{run_.slice_seconds, run_.duty, run_.max_celsius}, run_.seconds});
      print(json_ ? bench_event(device.id, work, measured).str() : bench_line(device.id, work, measured));
      flush_results();
      Outcome outcome;
      detail::add_profiles(measured.profiles, outcome);
      if (profiles_) tell_profiles(outcome);
    }
  }

  int run() override {
    std::optional<hash::Expression> hash;
    if (const std::optional<Hash> chosen = hash_.get()) hash = detail::inner(*chosen);
    bool has_measured = false;
    for (const runner::MonitoredDevice& monitored : runner::open_devices(devices_, warn)) {
      const std::vector<bench::Workload> workloads =
          bench::choose_workloads(operands(), hash, *monitored.device, run_.max_memory);
      if (!workloads.empty()) measure_all(workloads, monitored);
      has_measured |= !workloads.empty();
    }
    if (!has_measured)
      throw Error("none of these parts suits {}", hash ? hash->name() : "a device without double precision");
    return finished();
  }

  HashChoice hash_;
};

}  // namespace

const CommandEntry bench_entry{"bench",
                               "[PART]...",
                               "Measure each kind of work on each device, beside its ceiling where that is known.",
                               "quern bench find near -m sha1 --time 1s",
                               0,
                               any_number,
                               make<BenchCommand>};

}  // namespace quern::cli
