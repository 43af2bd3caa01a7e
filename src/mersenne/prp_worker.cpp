#include "mersenne/prp_worker.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace quern::mersenne {
namespace {

// The first check comes early, to expose a bad card. At the longest, checks add 0.27% to the products.
constexpr u64 shortest_stretch = 100, first_stretch = 250'000, longest_stretch = 1'000'000;

// Without a copy of all the higher ones.
Big bits_of(const Big& number, u64 lowest, u64 count) {
  Big bits;
  for (u64 limb = divide_up<u64>(lowest + count, 64); limb-- > lowest / 64;)
    bits = (bits << 64) + mpz_getlimbn(number.get_mpz_t(), mp_size_t(limb));
  bits >>= lowest % 64;
  mpz_fdiv_r_2exp(bits.get_mpz_t(), bits.get_mpz_t(), count);
  return bits;
}

}  // namespace

PrpWorker::PrpWorker(PrimeJob& job, std::shared_ptr<device::Device> device, const Big* exponent)
    : TestWorker(job, std::move(device)),
      exponent_(exponent),
      end_(exponent != nullptr ? mpz_sizeinbase(exponent->get_mpz_t(), 2) - 1 : last_),
      stretch_(state_.checked_iteration == 0 ? first_stretch : longest_stretch),
      errors_seen_(state_.errors) {}

void PrpWorker::restart() {
  squarings_to_check_.reset();
  if (state_.iteration == state_.checked_iteration) {
    if (state_.errors != errors_seen_) stretch_ = std::max(stretch_ / 4, shortest_stretch);
    plan_next_check();
  } else {
    if (state_.block == 0 || state_.next_check < state_.iteration || state_.next_check > std::min(end_, last_) ||
        (state_.next_check - state_.checked_iteration) % state_.block != 0)
      refuse_state();
    queue().load(product, state_.product.get());
  }
  errors_seen_ = state_.errors;
}

// What is left after whole blocks gets a shorter check of its own, so the very last iteration is covered too.
void PrpWorker::plan_next_check() {
  const u64 left = std::min({stretch_, end_ - iteration_, last_ - iteration_});
  state_.block = std::max<u64>(u64(std::sqrt(double(left))), 1);
  state_.next_check = iteration_ + left / state_.block * state_.block;
}

Big PrpWorker::bits_at(u64 first, u64 count) const { return bits_of(*exponent_, end_ - first - count, count); }

u64 PrpWorker::step_in_block(u64 maximum, u64 until) {
  if (exponent_ == nullptr) return step(maximum, until, 0);
  if (test_.fault_at > iteration_) until = std::min(until, *test_.fault_at);
  const u64 steps = std::min(maximum, until - iteration_);
  queue().raise(current, steps, bits_at(iteration_, steps));
  iteration_ += steps;
  return steps;
}

u64 PrpWorker::advance(u64 squarings) {
  if (iteration_ == state_.next_check) return check(squarings);
  u64 done = 0;
  while (done < squarings && iteration_ != state_.next_check && !is_at_fault()) {
    const u64 since_check = iteration_ - state_.checked_iteration, in_block = since_check % state_.block;
    if (since_check == 0) queue().copy(product, current);
    if (since_check != 0 && in_block == 0) queue().multiply(product, current), done += 2;
    done += step_in_block(squarings - std::min(done, squarings - 1), iteration_ - in_block + state_.block);
  }
  return done;
}

// The host's conversions come first, so that the squarings hide them.
void PrpWorker::begin_check() {
  candidate_ = queue().read(current);
  queue().copy(power, product);
  if (exponent_ != nullptr) {
    sum_of_bits_ = 0;
    for (u64 at = state_.checked_iteration; at != iteration_; at += state_.block)
      sum_of_bits_ += bits_at(at, state_.block);
    Big overflow;  // for the bits of the sum above a block's, which come first
    mpz_ui_pow_ui(overflow.get_mpz_t(), 3, Big(sum_of_bits_ >> state_.block).get_ui());
    queue().load(spare, reduce(overflow, test_.modulus()));
    queue().multiply(power, spare);
  }
  queue().load(spare, state_.checked.get());
  squarings_to_check_ = state_.block;
}

u64 PrpWorker::check(u64 squarings) {
  if (!squarings_to_check_) return begin_check(), 0;
  squarings = std::min(squarings, *squarings_to_check_);
  *squarings_to_check_ -= squarings;
  if (exponent_ == nullptr)
    queue().square(power, squarings, 0);
  else
    queue().raise(power, squarings, bits_of(sum_of_bits_, *squarings_to_check_, squarings));
  if (*squarings_to_check_ == 0) {
    queue().multiply(power, spare);
    await({candidate_}, [this, expected = queue().read(power)] { compare_with(expected); });
  }
  return squarings;
}

// Both ends come from the host, so the check vouches for the very copy that is kept.
void PrpWorker::compare_with(const bigmul::Residue& expected) {
  queue().load(current, candidate_.get());
  queue().copy(spare, product);
  queue().multiply(spare, current);
  const bigmul::Residue found = queue().read(spare);
  await({expected, found}, [this, expected, found] {
    if (found.get() == 0 || found.get() != expected.get())
      return fail(fmt::format("the Gerbicz check failed at iteration {}", iteration_));
    pass(iteration_, candidate_);
    squarings_to_check_.reset();
    stretch_ = std::min(stretch_ * (state_.errors == 0 ? 4 : 2), longest_stretch);
    plan_next_check();
    announce();
  });
}

}  // namespace quern::mersenne
