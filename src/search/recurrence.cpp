#include "search/recurrence.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "search/stepping_worker.h"

namespace quern::search {
namespace {

class ChainWorker final : public SteppingWorker {
 public:
  ChainWorker(const Recurrence& recurrence, const std::shared_ptr<device::Device>& device, u32 rows, Words& saved)
      : SteppingWorker(device),
        recurrence_(recurrence),
        saved_(saved),
        begin_(compile_in_background(device, recurrence.name, [program = recurrence.begin] { return program; })),
        advance_(compile_in_background(device, recurrence.name, [program = recurrence.advance] { return program; })),
        scratch_(device->make_state(std::min(rows, 1024u), recurrence.words, {})) {
    require(saved.empty() || saved.size() == size_t(rows) * recurrence.words, "a saved state has the wrong size");
    state_ = device->make_state(rows, recurrence.words, saved);
  }

  // The known answer comes after the snapshot, so that it vouches for the copy too.
  void request_audit() override {
    device::Launch launch = on_rows(advance_, state_, {0});
    launch.snapshot = true;
    add_launch(launch, recurrence_.name + ", snapshot",
               [this](const device::Outcome& outcome, runner::Completion&) { snapshot_ = outcome.snapshot; });
    add_known_answer();
  }

 private:
  Big plan(const Interval& offer, u64 budget) override {
    if (offer.empty() || !begin_.is_ready() || !advance_.is_ready()) return 0;
    if (!std::exchange(has_begun_, true)) {
      if (saved_.empty()) add_begin(state_, 0);
      add_known_answer();
      return 0;
    }
    const u64 cost = step_cost(*advance_.get()->kernel, state_->rows);
    const auto steps = u32(std::clamp<u64>(budget / cost, 1, at_most(offer.size(), ~u32(0))));
    add_steps({.name = recurrence_.name + ", steps",
               .launch = on_rows(advance_, state_),
               .count = steps,
               .positions = {offer.begin, offer.begin + steps}});
    return steps;
  }

  static device::Launch on_rows(const Compiling& compiled, const std::shared_ptr<device::State>& state,
                                Words inputs = {}) {
    return {.kernel = compiled.get()->kernel, .area = {0, state->rows}, .inputs = std::move(inputs), .state = state};
  }

  void add_begin(const std::shared_ptr<device::State>& state, u32 position) {
    add_launch(on_rows(begin_, state, {position, 0}), recurrence_.name + ", begin");
  }

  void add_known_answer() {
    const u32 position = random_below(1 << 30), steps = 2 + random_below(6);
    add_begin(scratch_, position);
    Steps audit{
        .name = recurrence_.name + ", audit", .launch = on_rows(advance_, scratch_), .count = steps, .is_paced = false};
    audit.reference = [=, reference = recurrence_.reference](u32 row) { return reference(position + row, steps); };
    audit.on_end = [this](const Words&, runner::Completion& completion) {
      completion.audited = !snapshot_.empty();
      if (completion.audited) completion.state = to_little_endian(saved_ = std::exchange(snapshot_, {}));
    };
    add_steps(std::move(audit));
  }

  const Recurrence& recurrence_;
  Words& saved_;  // the job's
  Compiling begin_, advance_;
  std::shared_ptr<device::State> scratch_, state_;
  Words snapshot_;
  bool has_begun_ = false;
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
