// The base-3 probable-prime test, under Robert Gerbicz's check.
//
// The iterations from one checked residue x0 to the next are equal blocks of L, which end in x1 to xm. If d is the
// product of x0 to x(m-1), then d xm = x0 d^(2^L). That costs a multiplication a block, and L squarings a check.
#include <algorithm>
#include <cmath>

#include "prime/test_worker.h"
#include "support/error.h"

namespace quern::prime {
namespace {

// The first check comes early, to expose a bad card. At the longest, checks add 0.27% to the products.
constexpr u64 shortest_stretch = 100, first_stretch = 250'000, longest_stretch = 1'000'000;

class PrpWorker final : public TestWorker {
 public:
  using TestWorker::TestWorker;

 private:
  static constexpr Register power = 2, spare = 3;

  void restart() override {
    squarings_to_check_.reset();
    if (state_.iteration == state_.checked_iteration) {
      if (state_.errors != errors_seen_) stretch_ = std::max(stretch_ / 4, shortest_stretch);
      plan_next_check();
    } else {
      queue().load(product, state_.product.get());
    }
    errors_seen_ = state_.errors;
  }

  // What is left after whole blocks gets a shorter check of its own, so the very last iteration is covered too.
  void plan_next_check() {
    const u64 left = std::min(stretch_, test_.iterations() - iteration_);
    state_.block = std::max<u64>(u64(std::sqrt(double(left))), 1);
    state_.next_check = iteration_ + left / state_.block * state_.block;
  }

  u64 advance(u64 squarings) override {
    if (iteration_ == state_.next_check) return check(squarings);
    u64 done = 0;
    while (done < squarings && iteration_ != state_.next_check && !is_at_fault()) {
      const u64 since_check = iteration_ - state_.checked_iteration, in_block = since_check % state_.block;
      if (since_check == 0) queue().copy(product, current);
      if (since_check != 0 && in_block == 0) queue().multiply(product, current), done += 2;
      done += step(squarings - std::min(done, squarings - 1), iteration_ - in_block + state_.block, 0);
    }
    return done;
  }

  u64 check(u64 squarings) {
    // The host's conversions come first, so that the squarings hide them.
    if (!squarings_to_check_) {
      candidate_ = queue().read(current);
      queue().copy(power, product);
      queue().load(spare, state_.checked.get());
      squarings_to_check_ = state_.block;
      return 0;
    }
    squarings = std::min(squarings, *squarings_to_check_);
    queue().square(power, squarings, 0);
    *squarings_to_check_ -= squarings;
    if (*squarings_to_check_ == 0) {
      queue().multiply(power, spare);
      await({candidate_}, [this, expected = queue().read(power)] { compare_with(expected); });
    }
    return squarings;
  }

  // Both ends come from the host, so the check vouches for the very copy that is kept.
  void compare_with(const Residue& expected) {
    queue().load(current, candidate_.get());
    queue().copy(spare, product);
    queue().multiply(spare, current);
    const Residue found = queue().read(spare);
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

  u64 stretch_ = state_.checked_iteration == 0 ? first_stretch : longest_stretch;
  u64 errors_seen_ = state_.errors;
  std::optional<u64> squarings_to_check_;
  Residue candidate_;
};

}  // namespace

std::unique_ptr<Worker> make_prp_worker(PrimeJob& job, std::shared_ptr<Device> device, const std::optional<Big>& /*power*/) {
  return std::make_unique<PrpWorker>(job, std::move(device));
}

}  // namespace quern::prime
