// Both stages of P-1, and their GCDs.
#include <algorithm>
#include <utility>

#include "gpu/gpu.h"
#include "mersenne/pm1_job.h"
#include "mersenne/pm1_stage2.h"
#include "mersenne/prp_worker.h"

namespace quern::mersenne {
namespace {

// More would gain under 2%.
constexpr u64 max_slots = 4096;

// Below this, stage 2 may well find every factor, and so rightly reach zero.
constexpr u32 min_exponent_never_zero = 2000;

class Pm1Worker final : public PrpWorker {
 public:
  Pm1Worker(PrimeJob& chain, std::shared_ptr<const Pm1Plan> plan, const std::shared_ptr<device::Device>& device)
      : PrpWorker(chain, device, &plan->power), plan_(std::move(plan)), card_(*device) {}

 private:
  static_assert(Stage2::accumulator == current);

  bool is_in_stage_1() const { return state_.checked_iteration < plan_->end_of_stage_1(); }
  bool may_be_zero() const { return !is_in_stage_1() && test_.exponent < min_exponent_never_zero; }
  bool is_done_with_device() const override { return !is_in_stage_1() && state_.iteration == plan_->end_of_stage_2(); }
  bool can_copy() const override { return is_in_stage_1(); }  // stage 2 keeps only what it has checked

  void restart() override {
    if (state_.iteration > plan_->end_of_stage_2()) refuse_state();
    stage_2_.reset();
    check_.reset();
    if (is_in_stage_1()) PrpWorker::restart();
  }

  u64 advance(u64 squarings) override {
    return is_in_stage_1() ? PrpWorker::advance(squarings) : advance_stage_2(squarings);
  }

  // A card with a display keeps half of what is free, and the host most of its memory.
  u64 count_slots(u32 length) {
    if (slots_ && slots_->first == length) return slots_->second;
    const gpu::DeviceInfo& info = card_.info();
    const bool is_on_card = info.is_gpu && length != 0;
    const u64 share = is_on_card ? card_.gpu()->free_bytes() / 10 * (info.has_watchdog ? 5 : 9) : info.memory_bytes / 8;
    const u64 room = std::min(share, test_.max_memory), residue = test_.exponent / 8 + 64;
    const u64 taken = length == 0 ? 16 * residue : family().bytes(length, Stage2::registers) + 16 * u64(length);
    const u64 slots = (room - std::min(room, taken)) / (length == 0 ? residue : family().slot_bytes(length));
    return slots_.emplace(length, std::clamp<u64>(slots, Stage2::other_slots + 1, max_slots)).second;
  }

  void start_stage_2() {
    state_.block = 0;  // so a copy of the state has no product
    const u64 after = plan_->bounds.b1 + (iteration_ - plan_->end_of_stage_1()), last = plan_->bounds.b2;
    PairPlan pairs = plan_pairs(after, last, count_slots(queue().length()) - Stage2::other_slots);
    test_.note(fmt::format("stage 2 from {}, with a stride of {} and a table of {} residues", after, pairs.stride,
                           pairs.offsets.size()));
    queue().load(Stage2::base, state_.checked.get());
    stage_2_.emplace(Pairing(std::move(pairs), after, last), test_.stage_2_check_ratio);
  }

  u64 advance_stage_2(u64 products) {
    if (state_.iteration == plan_->end_of_stage_2()) return 0;
    if (!stage_2_) return start_stage_2(), 0;
    if (check_ && (stage_2_->wants_check() || check_->covered == plan_->bounds.b2)) return 0;
    if (stage_2_->wants_check()) stage_2_->plan_check(state_.checked, state_.current);
    const u64 done = stage_2_->advance(queue(), products);
    if (!check_) check_ = stage_2_->take_check();
    iteration_ = step_of(stage_2_->covered());
    return done;
  }

  u64 step_of(u64 number) const { return plan_->end_of_stage_1() + (number - plan_->bounds.b1); }

  void settle_check() {
    if (!check_ ||
        !std::ranges::all_of(std::array{check_->direct, check_->walked, check_->accumulated}, bigmul::has_arrived))
      return;
    const Stage2::Check check = *std::exchange(check_, std::nullopt);
    if (check.direct.get() == 0 || check.direct.get() != check.walked.get())
      return redo(fmt::format("the check of stage 2 failed at {}", check.covered));
    if (check.accumulated.get() == 0 && !may_be_zero()) return redo("the product of stage 2 is zero");
    forgive();
    state_.iteration = step_of(check.covered);
    state_.current = check.accumulated;
    announce();
  }

  Background<Big> start_gcd(const bigmul::Residue& residue, int less) const {
    return Background<Big>([plan = plan_, residue, less] { return plan->divisor_in(residue.get() - less); });
  }

  void attend() override {
    if (is_in_stage_1()) return;
    settle_check();
    const bool has_stage_2 = plan_->bounds.has_stage_2();
    if (!first_gcd_) first_gcd_ = start_gcd(state_.checked, 1);
    if (!second_gcd_ && has_stage_2 && state_.iteration == plan_->end_of_stage_2())
      second_gcd_ = start_gcd(state_.current, 0);
    if (!first_gcd_->is_ready()) return;
    const Big& first = first_gcd_->get();
    if (!has_stage_2 || (first != 1 && plan_->stops_at_a_factor)) return finish(first, 0);
    if (first != 1 && !std::exchange(has_told_, true))
      test_.note(
          fmt::format("stage 1 has found the divisor {:.200}; stage 2 goes on, since B2 was given", first.get_str()));
    if (second_gcd_ && second_gcd_->is_ready()) finish(lcm(first, second_gcd_->get()), plan_->bounds.b2);
  }

  void finish(const Big& divisor, u64 b2) {
    pass(plan_->steps(), bigmul::at_hand(divisor));
    state_.next_check = b2;
    announce();
  }

  std::shared_ptr<const Pm1Plan> plan_;
  device::Device& card_;

  std::optional<std::pair<u32, u64>> slots_;  // for a length, counted before any was in use
  std::optional<Stage2> stage_2_;
  std::optional<Stage2::Check> check_;  // on its way to the host
  std::optional<Background<Big>> first_gcd_, second_gcd_;
  bool has_told_ = false;
};

}  // namespace

std::unique_ptr<runner::Worker> make_pm1_worker(PrimeJob& chain, std::shared_ptr<const Pm1Plan> plan,
                                                const std::shared_ptr<device::Device>& device) {
  return std::make_unique<Pm1Worker>(chain, std::move(plan), device);
}

}  // namespace quern::mersenne
