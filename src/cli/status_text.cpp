#include "cli/status_text.h"

#include <limits>

#include "base/text.h"

namespace quern::cli {
namespace {

double percent_of(const runner::Status& status) {
  return status.size == 0 ? 100 : 100 * mpq_class(status.tested, status.size).get_d();
}

double seconds_left(const runner::Status& status) {
  return status.may_grow ? std::numeric_limits<double>::infinity()
                         : Big(status.size - status.tested).get_d() / status.rate;
}

}  // namespace

std::string describe_reading(const runner::DeviceStatus& device) {
  std::string text;
  if (device.reading.celsius) text += fmt::format(" {:.0f}C", *device.reading.celsius);
  if (device.reading.watts) text += fmt::format(" {:.0f}W", *device.reading.watts);
  return device.too_hot ? text + " cooling" : text;
}

std::string describe_status(const runner::Status& status, std::string_view about_goal) {
  constexpr double millennium = 3.2e10;
  std::string text = fmt::format("{}{}H/s, {} tested", status.paused ? "paused: " : "", with_si_prefix(status.rate),
                                 trim_spaces(with_si_prefix(status.tested.get_d())));
  if (!about_goal.empty()) text += fmt::format(", {}", about_goal);
  if (seconds_left(status) < millennium)
    text += fmt::format(", {:.2f}%, {} left", percent_of(status), describe_seconds(seconds_left(status)));
  for (const runner::DeviceStatus& device : status.devices)
    text += fmt::format(" | {} {}H/s{}", device.id, with_si_prefix(device.rate), describe_reading(device));
  return text;
}

Json& add_totals(Json& object, const runner::Status& status) {
  return object.count("tested", status.tested)
      .count("space", status.size)
      .number("seconds", status.seconds)
      .number("rate", status.rate);
}

Json status_event(const runner::Status& status) {
  std::vector<Json> devices;
  for (const runner::DeviceStatus& device : status.devices) {
    Json& object = devices.emplace_back();
    object.text("id", device.id).number("rate", device.rate).number("launch_seconds", device.launch_seconds);
    if (device.reading.celsius) object.number("celsius", *device.reading.celsius);
    if (device.reading.watts) object.number("watts", *device.reading.watts);
    object.flag("cooling", device.too_hot);
  }
  Json object = event("status");
  return add_totals(object, status)
      .number("percent", percent_of(status))
      .number("seconds_left", seconds_left(status))
      .flag("paused", status.paused)
      .list("devices", devices);
}

void tell_profiles(const std::vector<runner::DeviceProfile>& profiles) {
  constexpr std::string_view row = "{:<10} {:<40} {:>6} {:>8} {:>11} {:>9} {:>9}";
  tell(fmt::format(row, "device", "kernel", "share", "calls", "ms a call", "registers", "occupancy"));
  for (const runner::DeviceProfile& device : profiles) {
    double total = 1e-12;
    for (const auto& [name, kernel] : device.kernels) total += kernel.seconds;
    for (const auto& [name, kernel] : device.kernels)
      tell(fmt::format(row, device.id, name, fmt::format("{:.1f}%", 100 * kernel.seconds / total), kernel.calls,
                       fmt::format("{:.3f}", 1000 * kernel.seconds / double(kernel.calls)),
                       kernel.registers != 0 ? std::to_string(kernel.registers) : "-",
                       kernel.occupancy != 0 ? fmt::format("{:.0f}%", 100 * kernel.occupancy) : "-"));
    if (device.settled_launches != 0)
      tell(
          fmt::format("{}: once settled, {:.1f}% of {} launches were within 10% of {:g} ms; the longest took {:.1f} ms",
                      device.id, 100 * double(device.launches_on_target) / double(device.settled_launches),
                      device.settled_launches, 1000 * device.target_seconds, 1000 * device.longest_seconds));
  }
}

}  // namespace quern::cli
