// What the check of P-1's stage 2 does about flipped bits.
#include <random>

#include "device/discovery.h"
#include "mersenne/pm1_job.h"
#include "runner/runner.h"
#include "support/harness.h"

namespace quern::mersenne {
namespace {

using namespace bigmul;
using namespace test;

struct Flip {
  bool is_in_memory = false;  // of any residue that is held; otherwise of an operation's result
  u64 at = ~u64(0);           // counted from the first operation of stage 2 that fills a slot
  u64 choice = 0, bit = 0;
  u64 operations = 0;
  bool has_hit_accumulator = false;
};

// Plain integers, of which one gets a bit flipped.
class FlippingArithmetic final : public Arithmetic {
 public:
  FlippingArithmetic(u32 exponent, Flip& flip) : exponent_(exponent), flip_(flip) {}

  std::string describe() const override { return "flipping"; }
  u32 length() const override { return 0; }
  void load(Register to, const Big& value) override { set(to, value); }
  void copy(Register to, Register from) override { set(to, held_[from]); }
  void keep(bigmul::Slot to, Register from) override { set(~to, held_[from]); }
  void multiply(Register x, Register factor) override { set(x, held_[x] * held_[factor]); }
  void square(Register x, u64 times, int /*addend*/) override { raise(x, times, 0); }
  void raise(Register x, u64 times, const Big& bits) override {
    while (times-- != 0) set(x, held_[x] * held_[x] * (1 + 2 * mpz_tstbit(bits.get_mpz_t(), times)));
  }
  void multiply_by_kept(Register x, bigmul::Slot factor, std::optional<bigmul::Slot> less) override {
    set(x, held_[x] * (held_[~factor] - (less ? held_[~*less] : Big(0))));
  }
  Residue read(Register from) override { return at_hand(held_[from]); }
  void submit() override {}
  std::optional<Batch> poll() override { return Batch{.start = Clock().now() - 1e-5, .end = Clock().now()}; }

 private:
  void set(Register to, Big value) {
    held_[to] = reduce(std::move(value), exponent_);
    if (!held_.contains(~bigmul::Slot(0)) || flip_.operations++ != flip_.at) return;
    if (flip_.is_in_memory) to = std::next(held_.begin(), std::ptrdiff_t(flip_.choice % held_.size()))->first;
    mpz_combit(held_[to].get_mpz_t(), flip_.bit % exponent_);
    flip_.has_hit_accumulator = to == 0;
  }

  u32 exponent_;
  Flip& flip_;
  std::map<Register, Big> held_;  // with the slots, from the top down
};

// The factor shows at 2099 and its multiples.
Pm1Result run_with(Flip& flip, u64 b2, u32 check_ratio) {
  static const std::shared_ptr<device::Device> cpu = device::open_device(device::choose_devices("cpu").devices[0]);
  Pm1Job job({4133, 23, b2}, {.stage_2_check_ratio = check_ratio},
             [&](device::Device&, const Family&, u32 p, u32) { return std::make_unique<FlippingArithmetic>(p, flip); });
  Recorder recorder;
  Clock clock;
  run_job(job, {runner::MonitoredDevice{cpu}}, {.throttle = {.slice = 0.002}}, recorder, clock);
  return job.result().value();
}

bool has_factor(const Pm1Result& result) { return std::ranges::count(result.factors, Big("11173615097")) == 1; }

// A flip that is not caught must be in the accumulator, or cost nothing.
void try_flips(bool is_in_memory, u32 count, u64 b2, u32 check_ratio) {
  Flip none;
  ASSERT_EQ(run_with(none, b2, check_ratio).errors, 0u);
  std::mt19937_64 random(22);
  u32 caught = 0, in_accumulator = 0;
  for (u32 round = 0; round < count; ++round) {
    Flip flip{is_in_memory, random() % none.operations, random(), random()};
    const Pm1Result result = run_with(flip, b2, check_ratio);
    EXPECT_TRUE(has_factor(result) || flip.has_hit_accumulator) << "operation " << flip.at;
    EXPECT_LE(result.errors, 1u);
    caught += u32(result.errors);
    in_accumulator += u32(flip.has_hit_accumulator);
  }
  fmt::print("of {} flips, {} were caught and {} hit the accumulator\n", count, caught, in_accumulator);
  EXPECT_GT(caught, (count - in_accumulator) * 3 / 4);
}

TEST(Pm1Flips, AreCaughtOutsideTheAccumulator) {
  for (const bool is_in_memory : {false, true}) try_flips(is_in_memory, 20, 4100, 1);
}

TEST(Pm1Flips, InTheAccumulatorLoseOnlyThePrimesSinceTheLastCheck) {
  Flip none;
  run_with(none, 4100, 1);
  std::string losses;
  for (u64 part = 0; part < 20; ++part) {
    Flip flip{.is_in_memory = true, .at = none.operations * part / 20};
    losses += has_factor(run_with(flip, 4100, 1)) ? '.' : 'x';
  }
  EXPECT_TRUE(losses.starts_with("....") && mentions(losses, "x") && losses.ends_with("....")) << losses;
}

// The manual's figures.
TEST(Pm1Flips, TwoHundredInMemory) { try_flips(true, 200, 3'000'000, PrimeTest().stage_2_check_ratio); }
TEST(Pm1Flips, TwoHundredInResults) { try_flips(false, 200, 3'000'000, PrimeTest().stage_2_check_ratio); }

}  // namespace
}  // namespace quern::mersenne
