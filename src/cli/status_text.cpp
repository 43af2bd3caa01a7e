#include "cli/status_text.h"

#include "base/text.h"

namespace quern::cli {

std::string describe_reading(const v1::DeviceStatus& device) {
  std::string text;
  if (device.celsius) text += fmt::format(" {:.0f}C", *device.celsius);
  if (device.watts) text += fmt::format(" {:.0f}W", *device.watts);
  return device.is_cooling ? text + " cooling" : text;
}

std::string describe_status(const v1::Progress& progress, std::string_view about_goal) {
  constexpr double millennium = 3.2e10;
  std::string text =
      fmt::format("{}{}H/s, {} tested", progress.is_paused ? "paused: " : "", with_si_prefix(progress.rate),
                  trim_spaces(with_si_prefix(Big(progress.tested).get_d())));
  if (!about_goal.empty()) text += fmt::format(", {}", about_goal);
  if (progress.seconds_left < millennium)
    text += fmt::format(", {:.2f}%, {} left", 100 * progress.fraction, describe_seconds(progress.seconds_left));
  for (const v1::DeviceStatus& device : progress.devices)
    text += fmt::format(" | {} {}H/s{}", device.id, with_si_prefix(device.rate), describe_reading(device));
  return text;
}

Json& add_totals(Json& object, const v1::Progress& progress) {
  return object.text("tested", progress.tested)
      .text("space", progress.space)
      .number("seconds", progress.seconds)
      .number("rate", progress.rate);
}

Json& add_skipped(Json& object, const v1::Skipped& skipped) {
  object.integer("skipped", skipped.total()).integer("skipped_targets", skipped.targets);
  object.integer("skipped_words", skipped.words).integer("skipped_rules", skipped.rules);
  return object.integer("skipped_masks", skipped.masks).integer("skipped_files", skipped.files);
}

Json status_event(const v1::Progress& progress) {
  std::vector<Json> devices;
  for (const v1::DeviceStatus& device : progress.devices) {
    Json& object = devices.emplace_back();
    object.text("id", device.id).number("rate", device.rate).number("launch_seconds", device.launch_seconds);
    if (device.celsius) object.number("celsius", *device.celsius);
    if (device.watts) object.number("watts", *device.watts);
    object.flag("cooling", device.is_cooling);
  }
  Json object = event("status");
  return add_totals(object, progress)
      .number("percent", 100 * progress.fraction)
      .number("seconds_left", progress.seconds_left)
      .flag("paused", progress.is_paused)
      .list("devices", devices);
}

void tell_profiles(const v1::Outcome& outcome) {
  constexpr std::string_view row = "{:<10} {:<40} {:>6} {:>8} {:>11} {:>9} {:>9}";
  tell(fmt::format(row, "device", "kernel", "share", "calls", "ms a call", "registers", "occupancy"));
  for (const v1::KernelProfile& kernel : outcome.profile) {
    double total = 1e-12;
    for (const v1::KernelProfile& other : outcome.profile) total += other.device == kernel.device ? other.seconds : 0;
    tell(fmt::format(row, kernel.device, kernel.kernel, fmt::format("{:.1f}%", 100 * kernel.seconds / total),
                     kernel.calls, fmt::format("{:.3f}", 1000 * kernel.seconds / double(kernel.calls)),
                     kernel.registers != 0 ? std::to_string(kernel.registers) : "-",
                     kernel.occupancy != 0 ? fmt::format("{:.0f}%", 100 * kernel.occupancy) : "-"));
  }
  for (const v1::Pacing& pacing : outcome.pacing)
    tell(fmt::format("{}: once settled, {:.1f}% of {} launches were within 10% of {:g} ms; the longest took {:.1f} ms",
                     pacing.device, 100 * double(pacing.launches_within_a_tenth) / double(pacing.launches),
                     pacing.launches, 1000 * pacing.slice_seconds, 1000 * pacing.longest_seconds));
}

}  // namespace quern::cli
