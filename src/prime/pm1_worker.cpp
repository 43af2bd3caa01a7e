// Both stages of P-1, and their GCDs.
//
// Stage 1 takes the exponent's bits from the top, under Darren Li's form of the Gerbicz check. A block of L steps with
// the bits e turns x into x^(2^L) 3^e. So if d is the product of x0 to x(m-1), and s the sum of the blocks' e, then
// d xm = x0 d^(2^L) 3^s.
#include <algorithm>
#include <cmath>
#include <utility>

#include "device/gpu.h"
#include "prime/pm1_job.h"
#include "prime/pm1_stage2.h"
#include "prime/test_worker.h"
#include "prime/transform.h"

namespace quern::prime {
namespace {

// Checks add 0.5% to the products.
constexpr u64 steps_between_checks = 250'000, fewest_steps_between_checks = 100;

// More would gain under 2%.
constexpr u64 most_slots = 4096;

// Below this, stage 2 may well find every factor, and so rightly reach zero.
constexpr u32 least_exponent_never_zero = 2000;

class Pm1Worker final : public TestWorker {
 public:
  Pm1Worker(PrimeJob& chain, std::shared_ptr<const Pm1Plan> plan, const std::shared_ptr<Device>& device)
      : TestWorker(chain, device), plan_(std::move(plan)), card_(*device) {}

 private:
  static constexpr Register power = 2, spare = 3;
  static_assert(Stage2::accumulator == current);

  bool is_in_stage_1() const { return state_.checked_iteration < plan_->end_of_stage_1(); }
  bool may_be_zero() const { return !is_in_stage_1() && test_.exponent < least_exponent_never_zero; }
  bool can_copy() const override { return !may_be_zero(); }

  void restart() override {
    steps_to_check_.reset();
    stage_2_.reset();
    if (!is_in_stage_1()) return;
    if (state_.iteration == state_.checked_iteration) return plan_check();
    queue().load(product, state_.product.get());
  }

  u64 advance(u64 squarings) override {
    if (!is_in_stage_1()) return advance_stage_2(squarings);
    return iteration_ == state_.next_check ? check_stage_1(squarings) : advance_stage_1(squarings);
  }

  // Those of the exponent for so many steps from `first` on.
  Big bits_at(u64 first, u64 count) const {
    const u64 lowest = plan_->end_of_stage_1() - first - count;
    mpz_t limbs;
    mpz_roinit_n(limbs, mpz_limbs_read(plan_->power.get_mpz_t()) + lowest / 64,
                 mp_size_t(divide_up<u64>(lowest % 64 + count, 64)));
    Big bits;
    mpz_fdiv_q_2exp(bits.get_mpz_t(), limbs, lowest % 64);
    return low_bits(bits, count);
  }

  static Big low_bits(Big value, u64 count) {
    mpz_fdiv_r_2exp(value.get_mpz_t(), value.get_mpz_t(), count);
    return value;
  }

  // Each error makes checks twice as frequent.
  void plan_check() {
    const u64 stretch = std::max(steps_between_checks >> std::min<u64>(state_.errors, 63), fewest_steps_between_checks);
    const u64 left = std::min(stretch, plan_->end_of_stage_1() - iteration_);
    state_.block = u64(std::sqrt(double(left)));
    state_.next_check = left == 0 ? 0 : iteration_ + left / state_.block * state_.block;
  }

  u64 advance_stage_1(u64 squarings) {
    u64 done = 0;
    while (done < squarings && iteration_ != state_.next_check && !is_at_fault()) {
      const u64 since_check = iteration_ - state_.checked_iteration, in_block = since_check % state_.block;
      if (since_check == 0) queue().copy(product, current);
      if (since_check != 0 && in_block == 0) queue().multiply(product, current);
      u64 steps = std::min(squarings - done, state_.block - in_block);
      if (test_.fault_at > iteration_) steps = std::min(steps, *test_.fault_at - iteration_);
      queue().raise(current, steps, bits_at(iteration_, steps));
      iteration_ += steps;
      done += steps;
    }
    return done;
  }

  u64 check_stage_1(u64 squarings) {
    if (!steps_to_check_) {
      sum_ = 0;
      for (u64 at = state_.checked_iteration; at != iteration_; at += state_.block) sum_ += bits_at(at, state_.block);
      Big overflow;  // for the bits of the sum above a block's, which come first
      mpz_ui_pow_ui(overflow.get_mpz_t(), 3, Big(sum_ >> state_.block).get_ui());
      candidate_ = queue().read(current);
      queue().load(power, reduce(overflow, test_.exponent));
      queue().multiply(power, product);
      queue().load(spare, state_.checked.get());
      steps_to_check_ = state_.block;
      return 0;
    }
    const u64 steps = std::min(squarings, *steps_to_check_);
    *steps_to_check_ -= steps;
    queue().raise(power, steps, low_bits(sum_ >> *steps_to_check_, steps));
    if (*steps_to_check_ == 0) {
      queue().multiply(power, spare);
      await({candidate_}, [this, expected = queue().read(power)] { conclude_check(expected); });
    }
    return steps;
  }

  // Both ends come from the host, so the check vouches for the very copy that is kept.
  void conclude_check(const Residue& expected) {
    queue().load(current, candidate_.get());
    queue().copy(spare, product);
    queue().multiply(spare, current);
    const Residue found = queue().read(spare);
    await({expected, found}, [this, expected, found] {
      if (found.get() == 0 || found.get() != expected.get())
        return fail(fmt::format("the check of stage 1 failed at step {}", iteration_));
      pass(iteration_, candidate_);
      steps_to_check_.reset();
      plan_check();
      announce();
    });
  }

  // A card with a display keeps half of what is free, and the host most of its memory.
  u64 count_slots(u32 length) {
    if (slots_ && slots_->first == length) return slots_->second;
    const DeviceInfo& info = card_.info();
    const bool is_on_card = info.is_gpu && length != 0;
    const u64 share = is_on_card ? card_.gpu()->free_bytes() / 10 * (info.has_watchdog ? 5 : 9) : info.memory_bytes / 8;
    const u64 room = std::min(share, test_.max_memory), residue = test_.exponent / 8 + 64;
    const u64 taken = length == 0 ? 16 * residue : transform_bytes(length, 4) + 16 * u64(length);
    const u64 slots = (room - std::min(room, taken)) / (length == 0 ? residue : slot_bytes(length));
    return slots_.emplace(length, std::clamp<u64>(slots, Stage2::other_slots + 1, most_slots)).second;
  }

  void start_stage_2() {
    const u64 after = plan_->bounds.b1 + (iteration_ - plan_->end_of_stage_1()), last = plan_->bounds.b2;
    PairPlan pairs = plan_pairs(after, last, count_slots(queue().length()) - Stage2::other_slots);
    test_.note(fmt::format("stage 2 from {}, with a stride of {} and a table of {} residues", after, pairs.stride,
                           pairs.offsets.size()));
    queue().load(Stage2::base, state_.checked.get());
    stage_2_.emplace(Pairing(std::move(pairs), after, last));
  }

  u64 advance_stage_2(u64 products) {
    if (iteration_ == plan_->end_of_stage_2()) {
      if (state_.iteration != iteration_) fetch_accumulator();
      return 0;
    }
    if (!stage_2_) return start_stage_2(), 0;
    const u64 done = stage_2_->advance(queue(), products);
    iteration_ = plan_->end_of_stage_1() + (stage_2_->covered() - plan_->bounds.b1);
    return done;
  }

  void fetch_accumulator() {
    const Residue accumulator = queue().read(current);
    await({accumulator}, [this, accumulator] {
      if (accumulator.get() == 0 && !may_be_zero()) return fail("the product of stage 2 is zero");
      state_.iteration = iteration_;
      state_.current = accumulator;
      announce();
    });
  }

  Background<Big> start_gcd(const Residue& residue, int less) const {
    return Background<Big>([plan = plan_, residue, less] { return plan->divisor_in(residue.get() - less); });
  }

  void attend() override {
    if (is_in_stage_1()) return;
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
    pass(plan_->steps(), at_hand(divisor));
    state_.next_check = b2;
    announce();
  }

  std::shared_ptr<const Pm1Plan> plan_;
  Device& card_;

  std::optional<u64> steps_to_check_;
  Big sum_;
  Residue candidate_;

  std::optional<std::pair<u32, u64>> slots_;  // for a length, counted before any was in use
  std::optional<Stage2> stage_2_;
  std::optional<Background<Big>> first_gcd_, second_gcd_;
  bool has_told_ = false;
};

}  // namespace

std::unique_ptr<Worker> make_pm1_worker(PrimeJob& chain, std::shared_ptr<const Pm1Plan> plan,
                                        const std::shared_ptr<Device>& device) {
  return std::make_unique<Pm1Worker>(chain, std::move(plan), device);
}

}  // namespace quern::prime
