#include "cli/hashcat_options.h"

#include <algorithm>
#include <ctime>

#include "base/text.h"
#include "cli/values.h"
#include "quern/device.h"

namespace quern::cli {
namespace {

std::string devices_by_number(Value value) {
  const std::vector<v1::DeviceInfo> all = v1::list_devices().devices;
  std::string list;
  for (const u64 number : parse_numbers(value, all.size())) list += (list.empty() ? "" : ",") + all[number - 1].id;
  return list;
}

std::string devices_by_type(Value value) {
  const std::vector<u64> types = parse_numbers(value, 3);
  const auto cpus = size_t(std::ranges::count(types, 1));
  return cpus == 0 ? "" : cpus == types.size() ? "cpu" : "all";
}

// Without CUDA, the GPUs that OpenCL has, or else the CPU.
std::string devices_without_cuda() {
  std::string list;
  for (const v1::DeviceInfo& one : v1::list_devices().devices)
    if (one.is_gpu && one.id.starts_with("opencl")) list += (list.empty() ? "" : ",") + one.id;
  return list.empty() ? "cpu" : list;
}

}  // namespace

Options hashcat_device_options(std::string& devices, v1::RunOptions& run) {
  return {
      {"-d", "--backend-devices", "LIST", "", store(devices, devices_by_number)},
      {"-D", "--opencl-device-types", "LIST", "", store(devices, devices_by_type)},
      {"", "--backend-ignore-cuda", "", "",
       [&](Value) { devices = devices.empty() ? devices_without_cuda() : devices; }},
      {"", "--hwmon-temp-abort", "C", "", store(run.max_celsius, parse_celsius)},
      {"", "--runtime", "SECONDS", "", store(run.seconds, parse_seconds)},
      {"-w", "--workload-profile", "N", "",
       [&](Value value) {
         run.slice_seconds = std::array{0.002, 0.012, 0.096, 0.48}[parse_integer(value, 1, 4) - 1];
       }},
  };
}

Options hashcat_options_without_effect() {
  const Setter nothing = [](Value) {};
  Options options = {{"-O", "--optimized-kernel-enable", "", "", nothing},
                     {"-S", "--slow-candidates", "", "", nothing},
                     {"-M", "--multiply-accel-disable", "", "", nothing},
                     {"-n", "--kernel-accel", "N", "", nothing},
                     {"-u", "--kernel-loops", "N", "", nothing},
                     {"-T", "--kernel-threads", "N", "", nothing},
                     {"-c", "--segment-size", "N", "", nothing}};
  for (const char* name : {"--force", "--status", "--markov-disable", "--markov-classic", "--logfile-disable",
                           "--advice-disable", "--hwmon-disable", "--self-test-disable", "--deprecated-check-disable",
                           "--backend-ignore-opencl", "--backend-ignore-hip", "--backend-ignore-metal"})
    options.push_back({"", name, "", "", nothing});
  for (const char* name : {"--bitmap-min", "--bitmap-max", "--backend-vector-width", "--spin-damp", "--scrypt-tmto",
                           "--hook-threads", "--remove-timer", "--stdin-timeout-abort", "--backend-devices-keepfree"})
    options.push_back({"", name, "N", "", nothing});
  return options;
}

bool is_only_in_hashcat(std::string_view name) {
  constexpr std::string_view starts =
      "-g -t -b -I -Y -R -z -V -v --backend- --benchmark --brain- --bridge- --cpu-affinity --debug- --dynamic-x "
      "--encoding- --example-hashes --generate-rules --hash-info --hccapx- --identify --induction-dir --keyboard- "
      "--machine-readable --markov- --metal- --nonce-error- --outfile-check- --outfile-json --progress-only "
      "--restore-file- --speed-only --truecrypt- --veracrypt-";
  return std::ranges::any_of(split(starts, ' '), [&](std::string_view start) { return name.starts_with(start); });
}

Json hashcat_status(const v1::FindOutcome& outcome, std::string_view session, bool is_last) {
  constexpr std::array<u64, 5> endings = {5, 6, 11, 8, 13};  // exhausted, cracked, runtime, quit, error
  const v1::Progress& progress = outcome.progress;
  const auto now = u64(std::time(nullptr));
  std::vector<Json> devices;
  for (const v1::DeviceStatus& one : progress.devices) {
    Json& object = devices.emplace_back();
    object.integer("device_id", devices.size()).text("device_name", one.id).integer("speed", u64(one.rate));
    if (one.celsius) object.integer("temp", u64(*one.celsius));
  }
  Json object;
  object.text("session", session.empty() ? "hashcat" : session);
  object.integer("status", is_last ? endings[size_t(outcome.ending)] : progress.is_paused ? 4 : 3);
  object.integers("progress", {progress.done, at_most(Big(progress.space), ~u64(0))});
  object.integers("recovered_hashes", {outcome.solved, outcome.targets}).integer("rejected", outcome.skipped.words);
  object.list("devices", devices).integer("time_start", now - u64(progress.seconds));
  return object.integer("estimated_stop", now + u64(progress.seconds_left < 1e12 ? progress.seconds_left : 0));
}

}  // namespace quern::cli
