#include "search/iterated_hash.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "search/stepping_worker.h"

namespace quern::search {
namespace {

class ChainWorker final : public SteppingWorker {
 public:
  ChainWorker(const hash::Hash& hash, const std::shared_ptr<device::Device>& device, u32 rows, Words& saved)
      : SteppingWorker(device),
        hash_(hash),
        saved_(saved),
        state_(device->make_state(rows, u32(hash.digest_bytes / 4), saved)),
        scratch_(device->make_state(std::min(rows, 1024u), state_->words_per_row, {})) {}

  // The known answer comes after the snapshot, so that it vouches for the copy too.
  void request_audit() override {
    add_stage([this] {
      return submit(
          *device_,
          {.kernel = advance_->kernel, .area = {0, state_->rows}, .inputs = {0}, .state = state_, .snapshot = true},
          name("snapshot"),
          [this](const device::Outcome& outcome, runner::Completion&) { snapshot_ = outcome.snapshot; });
    });
    add_known_answer();
  }

 private:
  Big plan(const Interval& offer, u64 budget) override {
    begin_ = kernel("begin", [&hash = hash_] { return iterated_hash(hash).begin; });
    advance_ = kernel("advance", [&hash = hash_] { return iterated_hash(hash).advance; });
    if (offer.empty() || begin_ == nullptr || advance_ == nullptr) return 0;
    if (!std::exchange(has_begun_, true)) {
      if (saved_.empty()) add_begin(state_, 0);
      add_known_answer();
      return 0;
    }
    const u64 cost = step_cost(*advance_->kernel, state_->rows);
    Steps steps = steps_of(state_, "steps", u32(std::clamp<u64>(budget / cost, 1, at_most(offer.size(), ~u32(0)))));
    steps.positions = {offer.begin, offer.begin + steps.count};
    add_steps(steps);
    return steps.count;
  }

  std::string name(std::string_view role) const { return fmt::format("iterated {}, {}", hash_.name, role); }

  Steps steps_of(const std::shared_ptr<device::State>& state, std::string_view role, u32 count) const {
    return {name(role), {.kernel = advance_->kernel, .area = {0, state->rows}, .state = state}, count};
  }

  void add_begin(const std::shared_ptr<device::State>& state, u32 position) {
    const device::Launch launch{
        .kernel = begin_->kernel, .area = {0, state->rows}, .inputs = {position, 0}, .state = state};
    add_stage([=, this] { return submit(*device_, launch, name("begin")); });
  }

  void add_known_answer() {
    const u32 position = random_below(1 << 30), steps = 2 + random_below(6);
    add_begin(scratch_, position);
    Steps audit = steps_of(scratch_, "audit", steps);
    audit.is_paced = false;
    audit.reference = [=, &hash = hash_](u32 row) { return iterate_on_host(hash, position + row, steps); };
    audit.on_end = [this](const Words&, runner::Completion& completion) {
      completion.audited = !snapshot_.empty();
      if (completion.audited) completion.state = to_little_endian(saved_ = std::exchange(snapshot_, {}));
    };
    add_steps(std::move(audit));
  }

  const hash::Hash& hash_;
  Words& saved_;  // the job's
  std::shared_ptr<device::State> state_, scratch_;
  const Compiled *begin_ = nullptr, *advance_ = nullptr;
  Words snapshot_;
  bool has_begun_ = false;
};

}  // namespace

IteratedHash iterated_hash(const hash::Hash& hash) {
  const size_t words = hash.digest_bytes / 4;
  ir::Program begin, advance;
  const ir::Value low = input(begin.graph, 0) + row_index(begin.graph);
  begin.next_state = {low.id(), (input(begin.graph, 1) + less(low, row_index(begin.graph))).id()};
  begin.next_state.resize(words, begin.graph.constant(0));

  std::vector<ir::Value> first(words);
  for (size_t k = 0; k < words; ++k) first[k] = state(advance.graph, k);
  const auto step = [&](ir::Value, const std::vector<ir::Value>& halves) {
    return hash.digest(hash.from_halves(halves).text()).halves();
  };
  for (const ir::Value word : repeat(input(advance.graph, 0), first, step)) advance.next_state.push_back(word.id());
  return {std::move(begin), std::move(advance)};
}

Words iterate_on_host(const hash::Hash& hash, u64 position, u64 steps) {
  Words start = {u32(position), u32(position >> 32)};
  start.resize(hash.digest_bytes / 4);
  Bytes digest = hash.to_bytes(start);
  for (u64 i = 0; i < steps; ++i) digest = hash.reference(digest, 0);
  return hash.to_halves(digest);
}

Bytes ChainJob::identity() const {
  return fmt::format("chain of iterated {}: {} positions, {} steps", hash_.name, rows_, steps_);
}

std::unique_ptr<runner::Worker> ChainJob::open(const std::shared_ptr<device::Device>& device) {
  require(state_.empty() || state_.size() == rows_ * (hash_.digest_bytes / 4), "a saved state has the wrong size");
  return std::make_unique<ChainWorker>(hash_, device, rows_, state_);
}

}  // namespace quern::search
