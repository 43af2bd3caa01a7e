// The Lucas-Lehmer test. After its first step, the Jacobi symbol of s - 2 is always -1. An error has an even chance to
// make it +1, and then it stays so.
#include <utility>

#include "base/error.h"
#include "mersenne/test_worker.h"

namespace quern::mersenne {
namespace {

// -2 has the right symbol too, but it follows a zero.
bool passes_jacobi_check(const Big& residue, u32 exponent) {
  const Big modulus = bigmul::mersenne_number(exponent);
  return residue + 2 != modulus && mpz_jacobi(Big(residue - 2).get_mpz_t(), modulus.get_mpz_t()) == -1;
}

class LucasLehmerWorker final : public TestWorker {
 public:
  using TestWorker::TestWorker;

 private:
  struct Check {
    u64 iteration;
    bigmul::Residue residue;
    Background<bool> passes;
  };

  void restart() override {
    if (state_.iteration == last_ || state_.block != 0) refuse_state();
    if (check_ && check_->iteration > state_.iteration) check_.reset();
  }

  u64 advance(u64 squarings) override {
    if (iteration_ + 1 < last_) return step(squarings, last_ - 1, -2);
    if (iteration_ < last_) {
      before_last_ = queue().read(current);
      return step(1, last_, -2);
    }
    if (!check_ || check_->iteration != last_) check_the_end();
    return 0;
  }

  // Zero has the right symbol, and is what dead memory reads as. So the host does the last step again.
  void check_the_end() {
    test_.note("checking the last residue on the host");
    const bigmul::Residue end = queue().read(current);
    await({before_last_, end}, [this, end] {
      if (before_last_.get() != 0 && state_.iteration + 1 < iteration_) keep(iteration_ - 1, before_last_);
      check_.emplace(Check{iteration_, end, Background<bool>([before = before_last_, end, p = test_.exponent] {
                             return bigmul::reduce(before.get() * before.get() - 2, p) == end.get() &&
                                    passes_jacobi_check(end.get(), p);
                           })});
    });
  }

  void keep(u64 iteration, const bigmul::Residue& residue) {
    state_.iteration = iteration;
    state_.current = residue;
    announce();
  }

  bool can_copy() const override { return iteration_ < last_; }

  void on_copied() override {
    const double unchecked_seconds = double(state_.iteration - state_.checked_iteration) * seconds_a_squaring_;
    if (check_ || unchecked_seconds < test_.seconds_between_jacobi_checks) return;
    check_.emplace(
        Check{state_.iteration, state_.current, Background<bool>([residue = state_.current, p = test_.exponent] {
                return passes_jacobi_check(residue.get(), p);
              })});
  }

  void attend() override {
    if (!check_ || !check_->passes.is_ready()) return;
    const Check check = *std::exchange(check_, std::nullopt);
    if (!check.passes.get()) return fail(fmt::format("the Jacobi check failed at iteration {}", check.iteration));
    pass(check.iteration, check.residue);
    announce();
  }

  std::optional<Check> check_;
  bigmul::Residue before_last_;
};

}  // namespace

std::unique_ptr<runner::Worker> make_lucas_lehmer_worker(PrimeJob& job, std::shared_ptr<device::Device> device) {
  return std::make_unique<LucasLehmerWorker>(job, std::move(device));
}

}  // namespace quern::mersenne
