#include "mersenne/test_worker.h"

#include <algorithm>
#include <utility>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "bigmul/tuning.h"

namespace quern::mersenne {
namespace {

// A word that seems to be this far from an integer may really be 0.6 from the right one. In integers, one
// that seems to have this share of the range may likewise have wrapped around.
constexpr double round_off_limit = 0.4;

// A failed check counts two, and one that passes takes one away.
constexpr u32 max_strikes = 10;

// GMP squares a short residue in no time, and a launch that was paced by that could run for minutes.
constexpr u64 iterations_to_full_size = 40, budget_while_short = 1 << 20;

}  // namespace

TestWorker::TestWorker(PrimeJob& job, std::shared_ptr<device::Device> device)
    : test_(job.test()),
      last_(job.iterations()),
      state_(job.state()),
      job_(job),
      device_(std::move(device)),
      family_(job.first_choice_.family != nullptr ? job.first_choice_.family : &bigmul::fp64_family()),
      fault_at_(test_.fault_at) {
  if (test_.claim) (folding_ = std::make_unique<ProofVerifier>(test_.claim))->start();
  if (is_checked()) begin_proof();
  if (!is_finished()) open(job.first_choice_);
  if (is_finished() && state_.iteration != 0) announce();  // an earlier run stopped while it made the proof
}

void TestWorker::open(TransformChoice choice) {
  arithmetic_.reset();
  open_by_ = Clock().now() + gpu::max_seconds_to_compile;
  const auto work = [choice, device = device_, opener = job_.opener_, exponent = test_.exponent, room = room(),
                     registers = test_.kind == TestKind::prp ? 4u : 1u] {
    const bool is_on_card = device->gpu() != nullptr && needs_transform(exponent);
    const bigmul::Family& family = choice.family != nullptr ? *choice.family
                                   : is_on_card             ? bigmul::faster_family(*device->gpu(), exponent)
                                                            : bigmul::fp64_family();
    const u32 length = choice.length_in(family, exponent);
    if (const u64 needed = family.bytes(length, registers); is_on_card && needed > room)
      throw DeviceError("this test needs {} MiB of its memory, and may have only {}", divide_up<u64>(needed, 1 << 20),
                        room >> 20);
    return Opened{device, opener(*device, family, exponent, length), &family};
  };
  opening_.emplace(work, gpu::max_seconds_to_compile);
}

bool TestWorker::is_open() {
  if (next_length_ && pending_ != 0) return false;
  if (next_length_) open({family_, *std::exchange(next_length_, std::nullopt)});
  if (opening_ && opening_->is_ready()) {
    arithmetic_ = opening_->get().arithmetic;
    family_ = opening_->get().family;
    opening_.reset();
    job_.last_length_ = arithmetic_->length();
    test_.note("squaring by " + arithmetic_->describe());
  }
  // The runner watches only launches for hangs.
  if (opening_ && Clock().now() > open_by_)
    throw DeviceError("its kernels have not run in {} s", gpu::max_seconds_to_compile);
  return arithmetic_ != nullptr;
}

bigmul::Arithmetic& TestWorker::queue() {
  has_queued_ = true;
  return *arithmetic_;
}

std::optional<runner::PendingLaunch> TestWorker::launch(const Interval& /*offer*/, u64 budget) {
  if (last_straw_ && making_) give_up_proof(*std::exchange(last_straw_, std::nullopt));
  if (last_straw_ && !announcement_ && pending_ == 0) throw DeviceError("{}", *last_straw_);
  if (announcement_ && announcement_->encoded.is_ready()) {
    ++pending_;
    return runner::PendingLaunch{
        [this, ready = *std::exchange(announcement_, std::nullopt)] { return hand_over(ready); }};
  }
  if (last_straw_ || is_finished()) return std::nullopt;
  if (job_.has_left_device_) return attend(), std::nullopt;
  if (arithmetic_) budget = std::min(budget, u64(arithmetic_->largest_batch()) * test_.exponent);
  if (!making_) return !is_open() ? std::nullopt : folding_ ? launch_task(budget) : launch_squarings(budget);
  try {
    return is_open() ? launch_task(budget) : std::nullopt;
  } catch (const Error& error) {
    give_up_proof(error.what());
    return std::nullopt;
  }
}

std::optional<runner::PendingLaunch> TestWorker::launch_squarings(u64 budget) {
  if (is_loaded_) settle();
  if (is_loaded_ && is_done_with_device() && pending_ == 0 && !has_queued_ && !copy_ && !is_awaiting()) {
    arithmetic_.reset();
    is_loaded_ = false;
    job_.has_left_device_ = true;
    return std::nullopt;
  }
  if (!is_loaded_ && budget != 0 && !last_straw_ && !is_checked()) load_state();
  const bool can_go_on = is_loaded_ && !is_checked();
  if (can_go_on && is_at_fault() && !is_awaiting()) inject_fault();
  if (!copy_ && std::exchange(wants_copy_, false) && can_go_on && iteration_ != state_.iteration && can_copy()) {
    copy_ = state_;
    copy_->iteration = iteration_;
    copy_->current = queue().read(current);
    if (state_.block != 0) copy_->product = queue().read(product);
  }
  const u64 first = iteration_;
  if (arithmetic_->length() == 0 && first < iterations_to_full_size) budget = std::min(budget, budget_while_short);
  const bool waits_for_disk = job_.plan_ && job_.plan_->store()->is_backed_up();
  const bool advances = can_go_on && budget != 0 && !is_awaiting() && !has_queued_ && !waits_for_disk;
  const u64 squarings = advances ? advance(std::max<u64>(budget / test_.exponent, 1)) : 0;
  if (!std::exchange(has_queued_, false)) return std::nullopt;
  return submit({first, iteration_}, squarings);
}

// Acts on what has reached the host.
void TestWorker::settle() {
  const bool has_all_points = keep_points(iteration_);
  if (copy_ && bigmul::has_arrived(copy_->current) && bigmul::has_arrived(copy_->product) &&
      keep_points(copy_->iteration)) {
    const TestState copy = *std::exchange(copy_, std::nullopt);
    if (copy.current.get() == 0) return fail(fmt::format("the residue at iteration {} is zero", copy.iteration));
    state_.iteration = copy.iteration;
    state_.current = copy.current;
    state_.product = copy.product;
    announce();
    on_copied();
  }
  if (is_awaiting() && has_all_points && std::ranges::all_of(awaited_, bigmul::has_arrived))
    std::exchange(then_, nullptr)();
  if (is_loaded_) attend();
}

runner::Completion TestWorker::hand_over(const Announcement& announcement) {
  --pending_;
  job_.state_ = announcement.state;
  // The job is done only when its last iteration has been checked, and its proof made.
  return {.audited = true,
          .state = std::move(*announcement.encoded.get()),
          .position = std::min(job_.state_.iteration, last_ - u64(!announcement.is_last))};
}

runner::PendingLaunch TestWorker::submit(const Interval& steps, u64 products) {
  arithmetic_->submit();
  ++pending_;
  const auto poll = [this, steps, restarts = restarts_]() -> std::optional<runner::Completion> {
    std::optional<bigmul::Batch> batch = poll_batch();
    if (!batch) return std::nullopt;
    --pending_;
    if (!steps.empty()) job_.reached_ = steps.end.get_ui();
    if (!steps.empty()) seconds_a_squaring_ = (batch->end - batch->start) / steps.size().get_d();
    if (batch->round_off > round_off_limit && restarts == restarts_ && !is_finished()) on_round_off(batch->round_off);
    return runner::Completion{
        .done = steps, .start = batch->start, .end = batch->end, .kernels = std::move(batch->kernels)};
  };
  return {poll, products * test_.exponent};
}

std::optional<bigmul::Batch> TestWorker::poll_batch() {
  try {
    if (!is_abandoned_) return arithmetic_->poll();
  } catch (const DeviceError& error) {
    if (!is_checked() || folding_) throw;
    if (making_) give_up_proof(error.what());
    is_abandoned_ = true;
  }
  return bigmul::Batch{};
}

bool TestWorker::busy() const {
  if (announcement_ || last_straw_) return true;
  return !is_finished() && (!is_stopping_ || copy_ || (wants_copy_ && is_loaded_));
}

u64 TestWorker::step(u64 maximum, u64 until, int addend) {
  if (fault_at_ >= iteration_) until = std::min(until, *fault_at_);
  const std::optional<u64> point = job_.plan_ ? job_.plan_->next_point(iteration_) : std::nullopt;
  const u64 steps = std::min(maximum, std::min(until, point.value_or(until)) - iteration_);
  queue().square(current, steps, addend);
  iteration_ += steps;
  if (iteration_ == point) points_.emplace_back(iteration_, queue().read(current));
  return steps;
}

void TestWorker::await(std::vector<bigmul::Residue> residues, std::function<void()> then) {
  awaited_ = std::move(residues);
  then_ = std::move(then);
}

void TestWorker::inject_fault() {
  const bigmul::Residue residue = queue().read(current);
  await({residue}, [this, residue] {
    Big value = residue.get();
    mpz_combit(value.get_mpz_t(), (iteration_ * 2654435761 + 1) % test_.exponent);
    load_current(value);
    fault_at_.reset();
    test_.note(fmt::format("flipped a bit at iteration {}", iteration_));
  });
}

// A checkpoint never gets ahead of the residues that its proof needs.
void TestWorker::announce() {
  const std::shared_ptr<ProofStore> store = job_.plan_ ? job_.plan_->store() : nullptr;
  const auto prepare = [state = state_, modulus = test_.modulus(), store, puts = store ? store->count_of_puts() : 0] {
    if (store) store->wait_for_puts(puts);
    return std::make_shared<Bytes>(encode(state, modulus));
  };
  announcement_.emplace(Announcement{state_, is_finished(), Background<std::shared_ptr<Bytes>>(prepare)});
}

void TestWorker::pass(u64 iteration, bigmul::Residue residue) {
  forgive();
  state_.checked_iteration = iteration;
  state_.checked = std::move(residue);
  if (is_checked()) begin_proof();
  if (iteration < state_.iteration) return;
  state_.go_back();
  if (copy_ && copy_->iteration <= iteration) copy_.reset();
}

void TestWorker::fail(const std::string& what) {
  state_.go_back();
  state_.block = state_.next_check = 0;
  redo(what);
}

void TestWorker::redo(const std::string& what) {
  ++state_.errors;
  forget_queued();
  announce();
  strikes_ += 2;
  if (strikes_ >= max_strikes)
    last_straw_ =
        fmt::format("it keeps failing checks, and now {}; progress is kept up to iteration {}", what, state_.iteration);
  else
    test_.warn(fmt::format("{}; going back to iteration {}", what, state_.iteration));
}

// Once may be chance, or a passing fault. Twice means that the transform is too short.
void TestWorker::on_round_off(double error) {
  forget_queued();
  const std::string what = fmt::format("{} reached {:.3f}", family_->error_name(), error);
  if (++excesses_ % 2 != 0) return test_.warn(fmt::format("{}; going back to iteration {}", what, state_.iteration));
  next_length_ = family_->length_for(test_.exponent, arithmetic_->length() + 1);
  if (next_length_)
    test_.warn(
        fmt::format("{} again; going on from iteration {} with {} words", what, state_.iteration, *next_length_));
  else
    last_straw_ = what + " even in the longest transform that suits the exponent";
}

void TestWorker::forget_queued() {
  ++restarts_;
  copy_.reset();
  points_.clear();
  then_ = nullptr;
  is_loaded_ = false;
  if (task() != nullptr) task()->start();
}

void TestWorker::load_current(const Big& value) {
  if (state_.shift == 0) return queue().load(current, value);
  queue().load_shifted(current, value, bigmul::shift_after(state_.shift, iteration_, test_.exponent));
}

void TestWorker::load_state() {
  iteration_ = state_.iteration;
  load_current(state_.current.get());
  is_loaded_ = true;
  restart();
}

}  // namespace quern::mersenne
