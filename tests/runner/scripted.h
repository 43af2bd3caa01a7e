// A job and devices that exist only on a fake clock, so that tests can script hours of trouble.
#pragma once

#include <deque>
#include <utility>

#include "runner/runner.h"
#include "support/harness.h"

namespace quern::test {

using namespace device;
using namespace gpu;
using namespace ir;
using namespace runner;

class FakeClock final : public Clock {
 public:
  double now() const override { return time_; }
  void sleep_until(double time) override {
    time_ = std::max(time, time_ + 1e-6);
    ++wakes;
  }

  u64 wakes = 0;

 private:
  double time_ = 0;
};

// Runs launches one after the other. A launch's `inputs[0]` says whether it is an audit.
class ScriptedDevice final : public Device {
 public:
  struct Span {
    double start, end;
  };

  ScriptedDevice(const Clock& clock, const std::string& id, double cells_a_second)
      : description{.id = id, .name = "scripted"}, speed([=](double) { return cells_a_second; }), clock_(clock) {}

  const DeviceInfo& info() const override { return description; }
  std::shared_ptr<const Kernel> compile(const Program&) override { return nullptr; }
  std::shared_ptr<State> make_state(u32, u32, const Words&) override { return nullptr; }

  void submit(Launch launch) override {
    const double start = std::max(clock_.now(), free_at_);
    free_at_ = start + 1e-5 + double(launch.area.cells()) / speed(start);
    pending_.push_back({start, free_at_});
    if (launch.inputs[0] == 0) launches.push_back(pending_.back());
  }

  std::optional<Outcome> poll() override {
    if (clock_.now() >= dies_at) throw DeviceError("it fell off the bus");
    const Span span = pending_.front();
    if (clock_.now() < span.end || span.end >= hangs_at) return std::nullopt;
    pending_.pop_front();
    return Outcome{.reports = {}, .cells = span.end < lies_at, .start = span.start, .end = span.end, .snapshot = {}};
  }

  double busy_between(double from, double to) const {
    double busy = 0;
    for (const Span& span : launches) busy += std::max(0.0, std::min(to, span.end) - std::max(from, span.start));
    return busy;
  }

  DeviceInfo description;
  std::function<double(double time)> speed;
  double dies_at = 1e18, hangs_at = 1e18, lies_at = 1e18;
  std::vector<Span> launches;  // audits aside

 private:
  const Clock& clock_;
  std::deque<Span> pending_;
  double free_at_ = 0;
};

struct ScriptedHit {
  Bytes candidate;
};

// Its hits are the multiples of a number. A lying device misses them, and its audits.
class ScriptedJob final : public SweepOf<ScriptedHit> {
 public:
  ScriptedJob(u64 size, u64 hit_every) : size_(size), hit_every_(hit_every) {}

  Bytes identity() const override { return fmt::format("scripted {} {}", size_, hit_every_); }
  Big size() const override { return size_; }
  void set_seed(u64 chosen) override { seed = chosen; }
  std::unique_ptr<Worker> open(const std::shared_ptr<Device>& device) override {
    return std::make_unique<Scripted>(*this, *device);
  }

  Bytes record_of(const ScriptedHit& hit) const override { return hit.candidate; }
  ScriptedHit confirm(const Bytes& record) const override { return {record}; }
  bool accept(const ScriptedHit&) override { return true; }

  std::vector<Bytes> hits_in(u64 begin, u64 end) const {
    std::vector<Bytes> hits;
    for (u64 at = round_up(begin, hit_every_); at < end; at += hit_every_) hits.push_back(fmt::format("{:020}", at));
    return hits;
  }
  std::vector<Bytes> all_hits() const { return hits_in(0, size_); }

  u64 seed = 0;

 private:
  class Scripted final : public Worker {
   public:
    Scripted(const ScriptedJob& job, Device& device) : job_(job), device_(device) {}

    std::optional<PendingLaunch> launch(const Interval& offer, u64 budget) override {
      const bool audit = std::exchange(audit_wanted_, false);
      const u64 count = audit ? 0 : at_most(offer.size(), std::min<u64>(budget, ~u32(0)));
      if (!audit && count == 0) return std::nullopt;
      device_.submit({.kernel = nullptr, .area = {.rows = u32(count)}, .inputs = {audit}});
      const Completion completion{.done = {offer.begin, offer.begin + count}, .audited = audit};
      return PendingLaunch{[=, this] { return complete(completion); }, count, count};
    }

    std::optional<Completion> complete(Completion completion) {
      const auto outcome = device_.poll();
      if (!outcome) return std::nullopt;
      std::tie(completion.start, completion.end) = std::pair(outcome->start, outcome->end);
      const bool honest = outcome->cells != 0;
      if (completion.audited && !honest) throw DeviceError("it missed the known answer");
      if (honest)
        for (const Bytes& hit : job_.hits_in(completion.done.begin.get_ui(), completion.done.end.get_ui()))
          completion.hits.emplace_back(ScriptedHit{hit});
      return completion;
    }

    bool busy() const override { return audit_wanted_; }
    void request_audit() override { audit_wanted_ = true; }
    void drop_unfinished() override {}

   private:
    const ScriptedJob& job_;
    Device& device_;
    bool audit_wanted_ = false;
  };

  u64 size_, hit_every_;
};

class OnAFakeClock : public testing::Test {
 protected:
  ScriptedDevice& add_device(double cells_a_second) {
    const auto device =
        std::make_shared<ScriptedDevice>(clock, fmt::format("fake:{}", monitored.size()), cells_a_second);
    monitored.push_back({device});
    return *device;
  }

  Result run(ScriptedJob& job) {
    recorder.take_hits_of(job);
    return run_job(job, monitored, options, recorder, clock);
  }

  FakeClock clock;
  std::vector<MonitoredDevice> monitored;
  RunOptions options;
  Recorder recorder;
};

}  // namespace quern::test
