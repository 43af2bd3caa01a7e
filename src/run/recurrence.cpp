#include "run/recurrence.h"

#include <algorithm>
#include <deque>
#include <random>
#include <utility>

#include "support/background.h"
#include "support/error.h"

namespace quern {
namespace {

// The two kernels, and what to do when each launch lands.
class RecurrenceWorker : public Worker {
 public:
  std::optional<Landed> poll() override {
    const std::optional<Outcome> outcome = device_->poll();
    if (!outcome) return std::nullopt;
    Flight flight = std::move(flying_.front());
    flying_.pop_front();
    if (outcome->cells != flight.rows) throw DeviceError("a launch came back without having done its work");
    flight.landed.start = outcome->start;
    flight.landed.end = outcome->end;
    if (flight.on_snapshot) flight.on_snapshot(outcome->snapshot, flight.landed);
    return std::move(flight.landed);
  }

 protected:
  using OnSnapshot = std::function<void(const Words&, Landed&)>;

  RecurrenceWorker(const Recurrence& recurrence, const std::shared_ptr<Device>& device)
      : recurrence_(recurrence),
        device_(device),
        begin_([device, program = recurrence.begin] { return device->compile(program); }),
        advance_([device, program = recurrence.advance] { return device->compile(program); }) {}

  bool ready() const { return begin_.is_ready() && advance_.is_ready(); }
  u32 words() const { return recurrence_.words; }
  u64 below(u64 limit) { return random_() % limit; }
  u64 step_cost(u32 rows) const { return rows * count_nodes(advance_.get()->staged[Stage::row].code); }
  u32 steps_for(u64 budget, u32 rows, u64 left) const {
    return u32(std::clamp<u64>(budget / step_cost(rows), 1, std::min<u64>(left, ~u32(0))));
  }

  std::shared_ptr<State> make_state(u32 rows, const Words& contents = {}) {
    return device_->make_state(rows, words(), contents);
  }

  void begin(const std::shared_ptr<State>& state, u32 rows, u64 position) {
    submit("begin", {.kernel = begin_.get(), .inputs = {u32(position), u32(position >> 32)}, .state = state}, rows, {},
           {});
  }

  void advance(std::string_view role, const std::shared_ptr<State>& state, u32 rows, u32 steps, Interval done,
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
    Landed landed;
    OnSnapshot on_snapshot;
  };

  void submit(std::string_view role, Launch launch, u32 rows, Interval done, OnSnapshot on_snapshot) {
    launch.area.rows = rows;
    launch.snapshot = on_snapshot != nullptr;
    Landed landed{
        .done = std::move(done), .kernel_name = fmt::format("{}, {}", recurrence_.name, role), .kernel = launch.kernel};
    device_->submit(std::move(launch));
    flying_.push_back({rows, std::move(landed), std::move(on_snapshot)});
  }

  const Recurrence& recurrence_;
  std::shared_ptr<Device> device_;
  Background<std::shared_ptr<const Kernel>> begin_, advance_;
  std::deque<Flight> flying_;
  std::mt19937_64 random_{std::random_device()()};
};

class ChainWorker final : public RecurrenceWorker {
 public:
  ChainWorker(const Recurrence& recurrence, const std::shared_ptr<Device>& device, u32 rows, const Bytes& saved)
      : RecurrenceWorker(recurrence, device), rows_(rows), scratch_(make_state(std::min(rows, 1024u))) {
    const Words contents = from_little_endian(saved);
    require(contents.empty() || contents.size() == size_t(rows) * words(), "a saved state has the wrong size");
    state_ = make_state(rows, contents);
    if (saved.empty()) chores_.emplace_back([this] { begin(state_, rows_, 0); });
    add_known_answer();
  }

  std::optional<Launched> launch(const Interval& offer, u64 budget) override {
    if (!ready()) return std::nullopt;
    if (busy()) {
      chores_.front()();
      chores_.pop_front();
      return Launched{};
    }
    if (budget == 0 || offer.empty()) return std::nullopt;
    const u32 steps = steps_for(budget, rows_, at_most(offer.size(), ~u32(0)));
    advance("steps", state_, rows_, steps, {offer.begin, offer.begin + steps});
    return Launched{steps, steps * step_cost(rows_)};
  }

  bool busy() const override { return !chores_.empty(); }

  // The known answer comes after the snapshot, so that it vouches for the copy too.
  void request_audit() override {
    chores_.emplace_back([this] {
      advance("snapshot", state_, rows_, 0, {},
              [this](const Words& snapshot, Landed&) { snapshot_ = to_little_endian(snapshot); });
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
      advance("audit", scratch_, scratch_->rows, u32(steps), {}, [=, this](const Words& snapshot, Landed& landed) {
        audit(row_of(snapshot, scratch_->rows, row), position + row, steps);
        landed.state = std::exchange(snapshot_, {});
        landed.audited = !landed.state.empty();
      });
    });
  }

  u32 rows_;
  std::shared_ptr<State> scratch_, state_;
  Bytes snapshot_;
  std::deque<std::function<void()>> chores_;  // launches that come before any more steps
};

class ChainJob final : public Job {
 public:
  ChainJob(Recurrence recurrence, u32 rows, u64 steps)
      : recurrence_(std::move(recurrence)), rows_(rows), steps_(steps) {
    require(rows > 0 && steps > 0, "a recurrence needs positions and steps");
  }

  Bytes identity() const override {
    return fmt::format("chain of {}: {} positions, {} steps", recurrence_.name, rows_, steps_);
  }
  Big size() const override { return steps_; }
  bool is_chain() const override { return true; }

  std::unique_ptr<Worker> open(const std::shared_ptr<Device>& device, const Bytes& state) override {
    return std::make_unique<ChainWorker>(recurrence_, device, rows_, state);
  }

 private:
  Recurrence recurrence_;
  u32 rows_;
  u64 steps_;
};

}  // namespace

std::unique_ptr<Job> make_chain(Recurrence recurrence, u32 rows, u64 steps) {
  return std::make_unique<ChainJob>(std::move(recurrence), rows, steps);
}

}  // namespace quern
