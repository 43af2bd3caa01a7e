// What a run is told, and what it tells.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/lines.h"
#include "gpu/sensors.h"
#include "runner/job.h"

namespace quern::runner {

struct ThrottleOptions {
  std::optional<double> slice{};  // seconds a launch; by default 50 ms, or 10 ms under a watchdog or display
  double duty = 1;
  std::optional<double> max_celsius{};
  double audit_every = 0.5;
  // For a job that may end at any moment, so that its pending launches do not outlast it by much.
  std::function<double(const gpu::DeviceInfo&)> expected_seconds{};
};

struct MonitoredDevice {
  std::shared_ptr<device::Device> device;
  gpu::Sensor sensor = [] { return gpu::Reading{}; };
  // Opens what takes its place, if it fails before any of its work has counted.
  std::function<std::vector<MonitoredDevice>(const Warn&)> open_substitutes{};
};

struct DeviceStatus {
  std::string id;
  double rate = 0;            // positions a second, of late
  double launch_seconds = 0;  // of its last launch
  gpu::Reading reading;
  bool too_hot = false;
};

struct Status {
  Big tested, size;    // over all runs of the job
  double seconds = 0;  // likewise
  double rate = 0;     // in this run
  bool paused = false, may_grow = false;
  std::vector<DeviceStatus> devices{};
};

struct DeviceProfile {
  std::string id;
  gpu::KernelProfiles kernels{};
  // Of the launches since the first that was within 10% of the target.
  double target_seconds = 0, longest_seconds = 0;
  u64 settled_launches = 0, launches_on_target = 0;
  // From the end of the first launch that did any positions to that of the last, by the device's clock.
  double steady_positions = 0, steady_seconds = 0;
};

// A run goes on from a checkpoint.
struct Resumed {
  std::string job_id;
  double seconds;  // of the earlier runs
};

enum class Command { none, show_status, pause, resume, quit };

// The library never prints, and leaves signals and keys to its caller.
class Listener {
 public:
  virtual ~Listener() = default;

  virtual void on_resumed(const Resumed& /*resumed*/) {}
  virtual void on_status(const Status& /*status*/) {}
  virtual void on_warning(const std::string& /*warning*/) {}
  // Asked at least ten times a second.
  virtual Command next_command() { return Command::none; }
};

}  // namespace quern::runner
