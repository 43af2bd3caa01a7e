#include <deque>
#include <utility>

#include "prime/arithmetic.h"
#include "run/clock.h"
#include "support/background.h"

namespace quern::prime {
namespace {

void reduce_in_place(Big& value, Big& high, u32 exponent) {
  for (;;) {
    mpz_fdiv_q_2exp(high.get_mpz_t(), value.get_mpz_t(), exponent);
    if (high == 0) break;
    mpz_fdiv_r_2exp(value.get_mpz_t(), value.get_mpz_t(), exponent);
    value += high;
  }
  if (mpz_scan0(value.get_mpz_t(), 0) == exponent) value = 0;
}

class GmpArithmetic final : public Arithmetic {
 public:
  explicit GmpArithmetic(u32 exponent) : exponent_(exponent) {}

  std::string describe() const override { return "GMP"; }
  u32 length() const override { return 0; }

  void load(Register to, const Big& value) override {
    queued_.emplace_back([=](Registers& all) { all[to] = value; });
  }

  void copy(Register to, Register from) override {
    queued_.emplace_back([=](Registers& all) { all[to] = all[from]; });
  }

  void square(Register x, u64 times, int addend) override {
    calls_["GMP, square"].calls += times;
    queued_.emplace_back([x, times, addend, exponent = exponent_](Registers& all) {
      Big &value = all[x], spare;
      for (u64 i = 0; i < times; ++i) {
        spare = value * value;
        value = spare + addend;
        reduce_in_place(value, spare, exponent);
      }
    });
  }

  void multiply(Register x, Register factor) override {
    ++calls_["GMP, multiply"].calls;
    queued_.emplace_back(
        [x, factor, exponent = exponent_](Registers& all) { all[x] = reduce(all[x] * all[factor], exponent); });
  }

  Residue read(Register from) override {
    const auto promise = std::make_shared<std::promise<Big>>();
    queued_.emplace_back([=](Registers& all) { promise->set_value(all[from]); });
    return promise->get_future();
  }

  void submit() override {
    flying_.emplace_back([all = registers_, operations = std::exchange(queued_, {}), calls = std::exchange(calls_, {}),
                          ahead = flying_.empty() ? std::nullopt : std::optional(flying_.back())]() mutable {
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
    if (flying_.empty() || !flying_.front().is_ready()) return std::nullopt;
    Batch batch = flying_.front().get();
    flying_.pop_front();
    return batch;
  }

 private:
  using Registers = std::map<Register, Big>;

  u32 exponent_;
  std::shared_ptr<Registers> registers_ = std::make_shared<Registers>();
  std::vector<std::function<void(Registers&)>> queued_;
  std::map<std::string, KernelProfile> calls_;
  std::deque<Background<Batch>> flying_;
};

}  // namespace

Big reduce(Big value, u32 exponent) {
  Big high;
  reduce_in_place(value, high, exponent);
  return value;
}

std::unique_ptr<Arithmetic> open_gmp_arithmetic(u32 exponent) { return std::make_unique<GmpArithmetic>(exponent); }

}  // namespace quern::prime
