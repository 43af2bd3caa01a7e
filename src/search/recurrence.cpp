#include "search/recurrence.h"

#include <algorithm>
#include <deque>
#include <random>
#include <utility>

#include "base/background.h"
#include "base/error.h"

namespace quern::search {
namespace {

// The two kernels, and what to do when each launch lands.
class RecurrenceWorker : public runner::Worker {
 public:
  std::optional<runner::Completion> poll() override {
    const std::optional<device::Outcome> outcome = device_->poll();
    if (!outcome) return std::nullopt;
    Flight flight = std::move(flying_.front());
    flying_.pop_front();
    if (outcome->cells != flight.rows) throw DeviceError("a launch came back without having done its work");
    flight.completion.start = outcome->start;
    flight.completion.end = outcome->end;
    if (flight.on_snapshot) flight.on_snapshot(outcome->snapshot, flight.completion);
    return std::move(flight.completion);
  }

 protected:
  using OnSnapshot = std::function<void(const Words&, runner::Completion&)>;

  RecurrenceWorker(const Recurrence& recurrence, const std::shared_ptr<device::Device>& device)
      : recurrence_(recurrence),
        device_(device),
        begin_([device, program = recurrence.begin] { return device->compile(program); }),
        advance_([device, program = recurrence.advance] { return device->compile(program); }) {}

  bool ready() const { return begin_.is_ready() && advance_.is_ready(); }
  u32 words() const { return recurrence_.words; }
  u64 below(u64 limit) { return random_() % limit; }
  u64 step_cost(u32 rows) const { return rows * count_nodes(advance_.get()->staged[ir::Stage::row].code); }
  u32 steps_for(u64 budget, u32 rows, u64 left) const {
    return u32(std::clamp<u64>(budget / step_cost(rows), 1, std::min<u64>(left, ~u32(0))));
  }

  std::shared_ptr<device::State> make_state(u32 rows, const Words& contents = {}) {
    return device_->make_state(rows, words(), contents);
  }

  void begin(const std::shared_ptr<device::State>& state, u32 rows, u64 position) {
    submit("begin", {.kernel = begin_.get(), .inputs = {u32(position), u32(position >> 32)}, .state = state}, rows, {},
           {});
  }

  void advance(std::string_view role, const std::shared_ptr<device::State>& state, u32 rows, u32 steps, Interval done,
               OnSnapshot on_snapshot = {}) {
    submit(role, {.kernel = advance_.get(), .inputs = {steps}, .state = state}, rows, std::move(done),
           std::move(on_snapshot));
  }

  void audit(const Words& state, u64 position, u64 steps) const {
    if (state != recurrence_.reference(position, steps)) throw DeviceError("it missed the known answer in an audit");
  }

 private:
  struct Flight {
    u32 rows;
    runner::Completion completion;
    OnSnapshot on_snapshot;
  };

  void submit(std::string_view role, device::Launch launch, u32 rows, Interval done, OnSnapshot on_snapshot) {
    launch.area.rows = rows;
    launch.snapshot = on_snapshot != nullptr;
    runner::Completion completion{.done = std::move(done),
                                  .kernels = {{fmt::format("{}, {}", recurrence_.name, role),
                                               {1, 0, launch.kernel->registers, launch.kernel->occupancy}}}};
    device_->submit(std::move(launch));
    flying_.push_back({rows, std::move(completion), std::move(on_snapshot)});
  }

  const Recurrence& recurrence_;
  std::shared_ptr<device::Device> device_;
  Background<std::shared_ptr<const device::Kernel>> begin_, advance_;
  std::deque<Flight> flying_;
  std::mt19937_64 random_{std::random_device()()};
};

class ChainWorker final : public RecurrenceWorker {
 public:
  ChainWorker(const Recurrence& recurrence, const std::shared_ptr<device::Device>& device, u32 rows, Words& saved)
      : RecurrenceWorker(recurrence, device), rows_(rows), saved_(saved), scratch_(make_state(std::min(rows, 1024u))) {
    require(saved.empty() || saved.size() == size_t(rows) * words(), "a saved state has the wrong size");
    state_ = make_state(rows, saved);
    if (saved.empty()) chores_.emplace_back([this] { begin(state_, rows_, 0); });
    add_known_answer();
  }

  std::optional<runner::Launched> launch(const Interval& offer, u64 budget) override {
    if (!ready()) return std::nullopt;
    if (busy()) {
      chores_.front()();
      chores_.pop_front();
      return runner::Launched{};
    }
    if (budget == 0 || offer.empty()) return std::nullopt;
    const u32 steps = steps_for(budget, rows_, at_most(offer.size(), ~u32(0)));
    advance("steps", state_, rows_, steps, {offer.begin, offer.begin + steps});
    return runner::Launched{steps, steps * step_cost(rows_)};
  }

  bool busy() const override { return !chores_.empty(); }

  // The known answer comes after the snapshot, so that it vouches for the copy too.
  void request_audit() override {
    chores_.emplace_back([this] {
      advance("snapshot", state_, rows_, 0, {},
              [this](const Words& snapshot, runner::Completion&) { snapshot_ = snapshot; });
    });
    add_known_answer();
  }

  void drop_unfinished() override {
    if (!ready()) chores_.clear();
  }

 private:
  void add_known_answer() {
    const u64 position = below(1 << 30), row = below(scratch_->rows), steps = 2 + below(6);
    chores_.emplace_back([=, this] { begin(scratch_, scratch_->rows, position); });
    chores_.emplace_back([=, this] {
      advance("audit", scratch_, scratch_->rows, u32(steps), {},
              [=, this](const Words& snapshot, runner::Completion& completion) {
                audit(device::row_of(snapshot, scratch_->rows, row), position + row, steps);
                completion.audited = !snapshot_.empty();
                if (completion.audited) completion.state = to_little_endian(saved_ = std::exchange(snapshot_, {}));
              });
    });
  }

  u32 rows_;
  Words& saved_;
  std::shared_ptr<device::State> scratch_, state_;
  Words snapshot_;
  std::deque<std::function<void()>> chores_;  // launches that come before any more steps
};

}  // namespace

ChainJob::ChainJob(Recurrence recurrence, u32 rows, u64 steps)
    : recurrence_(std::move(recurrence)), rows_(rows), steps_(steps) {
  require(rows > 0 && steps > 0, "a recurrence needs positions and steps");
}

Bytes ChainJob::identity() const {
  return fmt::format("chain of {}: {} positions, {} steps", recurrence_.name, rows_, steps_);
}

std::unique_ptr<runner::Worker> ChainJob::open(const std::shared_ptr<device::Device>& device) {
  return std::make_unique<ChainWorker>(recurrence_, device, rows_, state_);
}

}  // namespace quern::search
