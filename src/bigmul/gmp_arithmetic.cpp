#include <deque>
#include <utility>

#include "base/background.h"
#include "base/clock.h"
#include "bigmul/arithmetic.h"

namespace quern::bigmul {
namespace {

void reduce_in_place(Big& value, Big& high, Modulus modulus) {
  const u32 exponent = modulus.exponent;
  while (!modulus.is_plus || value != -1) {
    mpz_fdiv_q_2exp(high.get_mpz_t(), value.get_mpz_t(), exponent);
    if (high == 0) break;
    mpz_fdiv_r_2exp(value.get_mpz_t(), value.get_mpz_t(), exponent);
    (modulus.is_plus ? mpz_sub : mpz_add)(value.get_mpz_t(), value.get_mpz_t(), high.get_mpz_t());
  }
  if (value == -1) value += modulus.value();
  if (!modulus.is_plus && mpz_scan0(value.get_mpz_t(), 0) == exponent) value = 0;
}

class GmpArithmetic final : public Arithmetic {
 public:
  explicit GmpArithmetic(Modulus modulus) : modulus_(modulus) {}

  std::string describe() const override { return "GMP"; }
  u32 length() const override { return 0; }

  void load(Register to, const Big& value) override {
    shifts_.erase(to);
    queued_.emplace_back([=](Registers& all) { all[to] = value; });
  }

  void load_shifted(Register to, const Big& value, u32 shift) override {
    load(to, reduce(value << shift, modulus_));
    shifts_[to] = shift;
  }

  void copy(Register to, Register from) override {
    queued_.emplace_back([=](Registers& all) { all[to] = all[from]; });
  }

  void square(Register x, u64 times, int addend) override {
    calls_["GMP, square"].calls += times;
    queued_.emplace_back([x, times, addend, first = shifts_[x], modulus = modulus_](Registers& all) {
      Big &value = all[x], spare;
      for (u64 i = 0, shift = first; i < times; ++i) {
        shift = 2 * shift % modulus.exponent;
        spare = value * value;
        value = addend;
        value <<= shift;
        value += spare;
        reduce_in_place(value, spare, modulus);
      }
    });
    shifts_[x] = shift_after(shifts_[x], times, modulus_.exponent);
  }

  void multiply(Register x, Register factor) override {
    ++calls_["GMP, multiply"].calls;
    queued_.emplace_back(
        [x, factor, modulus = modulus_](Registers& all) { all[x] = reduce(all[x] * all[factor], modulus); });
  }

  void raise(Register x, u64 times, const Big& bits) override {
    calls_["GMP, square"].calls += times;
    queued_.emplace_back([x, times, bits, modulus = modulus_](Registers& all) {
      Big &value = all[x], spare;
      for (u64 i = times; i-- != 0;) {
        spare = value * value;
        value = spare * (mpz_tstbit(bits.get_mpz_t(), i) != 0 ? 3 : 1);
        reduce_in_place(value, spare, modulus);
      }
    });
  }

  void keep(Slot to, Register from) override { copy(~to, from); }

  void multiply_by_kept(Register x, Slot factor, std::optional<Slot> less) override {
    if (!less) return multiply(x, ~factor);
    ++calls_["GMP, multiply"].calls;
    queued_.emplace_back([x, factor, less = *less, modulus = modulus_](Registers& all) {
      all[x] = reduce(all[x] * (all[~factor] - all[~less]), modulus);
    });
  }

  Residue read(Register from) override {
    const auto promise = std::make_shared<std::promise<Big>>();
    queued_.emplace_back([from, promise, shift = shifts_[from], p = modulus_.exponent](Registers& all) {
      promise->set_value(unshifted(all[from], shift, p));
    });
    return promise->get_future();
  }

  void submit() override {
    pending_.emplace_back([all = registers_, operations = std::exchange(queued_, {}), calls = std::exchange(calls_, {}),
                           ahead = pending_.empty() ? std::nullopt : std::optional(pending_.back())]() mutable {
      if (ahead) std::exchange(ahead, std::nullopt)->get();
      Batch batch{.start = Clock().now(), .kernels = calls};
      for (const auto& operation : operations) operation(*all);
      batch.end = Clock().now();
      u64 products = 0;
      for (const auto& [name, kernel] : calls) products += kernel.calls;
      for (auto& [name, kernel] : batch.kernels)
        kernel.seconds = (batch.end - batch.start) * double(kernel.calls) / double(products);
      return batch;
    });
  }

  std::optional<Batch> poll() override {
    if (pending_.empty() || !pending_.front().is_ready()) return std::nullopt;
    Batch batch = pending_.front().get();
    pending_.pop_front();
    return batch;
  }

 private:
  using Registers = std::map<Register, Big>;  // with the slots, from the top down

  Modulus modulus_;
  std::shared_ptr<Registers> registers_ = std::make_shared<Registers>();
  std::map<Register, u32> shifts_;
  std::vector<std::function<void(Registers&)>> queued_;
  gpu::KernelProfiles calls_;
  std::deque<Background<Batch>> pending_;
};

}  // namespace

Big reduce(Big value, Modulus modulus) {
  Big high;
  reduce_in_place(value, high, modulus);
  return value;
}

std::unique_ptr<Arithmetic> open_gmp_arithmetic(Modulus modulus) { return std::make_unique<GmpArithmetic>(modulus); }

}  // namespace quern::bigmul
