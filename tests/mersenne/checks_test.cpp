// Whole tests on the runner, with arithmetic that goes wrong on purpose.
#include <deque>
#include <set>

#include "bigmul/shape.h"
#include "device/discovery.h"
#include "mersenne/prime_job.h"
#include "runner/runner.h"
#include "support/prime_data.h"

namespace quern::mersenne {
namespace {

using namespace bigmul;
using namespace device;
using namespace runner;
using namespace test;

// GMP, until so many squarings have been asked of it.
class FlawedArithmetic final : public Arithmetic {
 public:
  enum class Flaw { zero_once, zero_for_good, wrong_for_good, round_off, lost };

  FlawedArithmetic(u32 exponent, u32 length, Flaw flaw, u64 from)
      : real_(open_gmp_arithmetic(exponent)), length_(length), flaw_(flaw), from_(from) {}

  std::string describe() const override { return "flawed"; }
  u32 length() const override { return length_; }
  void load(Register to, const Big& value) override { real_->load(to, value); }
  void copy(Register to, Register from) override { real_->copy(to, from); }
  void multiply(Register x, Register factor) override { real_->multiply(x, factor); }
  Residue read(Register from) override {
    return flaw_ == Flaw::zero_for_good && squarings_ >= from_ ? at_hand(0) : real_->read(from);
  }
  void submit() override {
    real_->submit();
    are_rough_.push_back(flaw_ == Flaw::round_off && squarings_ >= from_);
  }

  void square(Register x, u64 times, int addend) override {
    const bool was_sound = squarings_ < from_;
    squarings_ += times;
    const bool is_wrong = squarings_ >= from_ && (flaw_ == Flaw::wrong_for_good || flaw_ == Flaw::round_off);
    real_->square(x, times, addend + (is_wrong ? 5 : 0));
    if (flaw_ == Flaw::zero_once && was_sound && squarings_ >= from_) real_->load(x, 0);
  }

  std::optional<Batch> poll() override {
    if (flaw_ == Flaw::lost && squarings_ >= from_) throw DeviceError("it has fallen off the bus");
    std::optional<Batch> batch = real_->poll();
    if (batch && are_rough_.front()) batch->round_off = 0.45;
    if (batch) are_rough_.pop_front();
    return batch;
  }

 private:
  std::unique_ptr<Arithmetic> real_;
  u32 length_;
  Flaw flaw_;
  u64 from_, squarings_ = 0;
  std::deque<bool> are_rough_;
};

using Flaw = FlawedArithmetic::Flaw;

PrimeJob::Opener flawed(Flaw flaw, u64 from) {
  return [=](Device&, const Family&, u32 p, u32 length) {
    return std::make_unique<FlawedArithmetic>(p, length, flaw, from);
  };
}

struct Tested {
  Result result;
  std::optional<Verdict> verdict;
  TestState state;
  std::string warnings;
};

Tested run_prime_test(PrimeTest test, const PrimeJob::Opener& opener = {}, size_t devices = 1) {
  static const std::shared_ptr<Device> cpu = open_device(choose_devices("cpu").devices[0]);
  std::string warnings;
  test.warn = [&](const std::string& warning) { warnings += warning + '\n'; };
  PrimeJob job(test, opener);
  Recorder recorder;
  Clock clock;
  Result result = run_job(job, std::vector(devices, MonitoredDevice{cpu}),
                          {.throttle = {.slice = 0.002}, .checkpoint_every = 0.02}, recorder, clock);
  return {std::move(result), job.verdict(), job.state(), warnings};
}

std::string res64_of(const Tested& run) { return run.verdict ? low_hex(run.verdict->residue, 64) : run.result.error; }

TEST(PrimeChecks, BothTestsFindTheKnownPrimesAndNoOthers) {
  const std::set<u32> known = {2, 3, 5, 7, 13, 17, 19, 31, 61, 89, 107, 127, 521, 607, 1279};
  for (Big p = 2; p < 1300; mpz_nextprime(p.get_mpz_t(), p.get_mpz_t()))
    for (const TestKind kind : {TestKind::prp, TestKind::lucas_lehmer}) {
      const Tested run = run_prime_test({u32(p.get_ui()), kind});
      ASSERT_TRUE(run.verdict) << p << ": " << run.result.error;
      EXPECT_EQ(run.verdict->is_prime, known.contains(u32(p.get_ui()))) << p;
      EXPECT_EQ(run.warnings, "") << p;
    }
}

TEST(PrimeChecks, EveryShiftGivesTheSameResidue) {
  for (const u32 p : {3u, 11u, 31u, 257u})
    for (u32 shift = 0; shift < p; shift += 1 + p / 16) {
      const Tested run = run_prime_test({.exponent = p, .kind = TestKind::lucas_lehmer, .shift = shift});
      EXPECT_EQ(res64_of(run), p == 11 ? "00000000000006c8" : p == 257 ? "7addc59710433aa8" : "0000000000000000");
      EXPECT_EQ(run.verdict.value().shift, shift);
      EXPECT_EQ(run.warnings, "");
    }
  const auto refusal = [](const PrimeTest& test) { return error_of([&] { PrimeJob job(test); }); };
  EXPECT_TRUE(mentions(refusal({.exponent = 11, .shift = 1}), "only the Lucas-Lehmer"));
  EXPECT_TRUE(mentions(refusal({.exponent = 11, .kind = TestKind::lucas_lehmer, .shift = 11}), "below the exponent"));
}

// After 3 steps, 4 has become 37634. The first state is of version 1, and the second of version 2.
TEST(PrimeChecks, ATestThatResumesKeepsItsShift) {
  const auto residue = [](u64 value) { return to_residue_bytes(value, 320); };
  for (const auto& [line, shift] : {std::pair("1 0 0 3 0 0    \n", 0u), {"2 0 0 3 0 0 200\n", 200u}}) {
    PrimeJob job({.exponent = 257, .kind = TestKind::lucas_lehmer, .shift = 7});
    const Bytes state = line + residue(4) + residue(37634) + residue(0);
    job.restore(state);
    EXPECT_EQ(encode(job.state(), 257), state);
    Recorder recorder;
    Clock clock;
    run_job(job, {MonitoredDevice{open_device(choose_devices("cpu").devices[0])}}, {}, recorder, clock);
    EXPECT_EQ(low_hex(job.verdict().value().residue, 64), "7addc59710433aa8");
    EXPECT_EQ(job.verdict()->shift, shift);
  }
}

TEST(PrimeChecks, FinalResiduesAreThoseOfTheSharedData) {
  NEEDS_SHARED_DATA();
  for (const auto& row : mersenne_table("final-residues.tsv")) {
    const auto p = u32(std::stoul(row[0]));
    if (p > 12000) continue;
    EXPECT_EQ(res64_of(run_prime_test({p, TestKind::prp})), row[2]) << p;
    EXPECT_EQ(res64_of(run_prime_test({p, TestKind::lucas_lehmer})), row[6]) << p;
  }
}

// Its checks cover 100 and 1 iterations; and with a stop at 95, they cover 90, 4 and 1.
TEST(PrimeChecks, ABitFlippedAtAnyIterationIsCaughtAndRepaired) {
  for (u64 at = 0; at <= 101; ++at) {
    const Tested run = run_prime_test({.exponent = 101, .fault_at = at});
    EXPECT_EQ(res64_of(run), "80fe52b2fa229b28") << at;
    EXPECT_EQ(run.state.errors, 1) << at;
    EXPECT_TRUE(mentions(run.warnings, "Gerbicz check failed"));
  }
  Big expected;
  mpz_powm(expected.get_mpz_t(), Big(3).get_mpz_t(), Big(Big(1) << 95).get_mpz_t(), mersenne_number(101).get_mpz_t());
  for (u64 at = 85; at <= 95; ++at) {
    const Tested run = run_prime_test({.exponent = 101, .stop_at = 95, .fault_at = at});
    EXPECT_EQ(run.state.current.get(), expected) << at;
    EXPECT_EQ(run.state.errors, 1) << at;
  }
}

TEST(PrimeChecks, TheJacobiCheckCatchesAboutHalf) {
  u64 caught = 0;
  for (u64 at = 1; at <= 100; ++at) {
    const Tested run =
        run_prime_test({.exponent = 257, .kind = TestKind::lucas_lehmer, .fault_at = at, .shift = u32(at % 2 * at)});
    EXPECT_EQ(res64_of(run) == "7addc59710433aa8", run.state.errors != 0) << at;
    caught += run.state.errors;
  }
  EXPECT_GT(caught, 35);
}

TEST(PrimeChecks, JacobiChecksRunAlongTheWay) {
  std::string first_warning;
  for (u64 at = 5000; first_warning.empty() && at < 5020; ++at)
    first_warning =
        run_prime_test(
            {.exponent = 21701, .kind = TestKind::lucas_lehmer, .fault_at = at, .seconds_between_jacobi_checks = 0.001})
            .warnings;
  EXPECT_TRUE(mentions(first_warning, "Jacobi check failed"));
  EXPECT_FALSE(mentions(first_warning, "iteration 21699"));
  EXPECT_FALSE(mentions(first_warning, "back to iteration 0"));
}

TEST(PrimeChecks, AResidueOfZeroIsAnError) {
  for (const u64 from : {1u, 500u, 1006u, 1007u}) {
    const Tested prp = run_prime_test({1009, TestKind::prp}, flawed(Flaw::zero_once, from));
    EXPECT_EQ(res64_of(prp), res64_of(run_prime_test({1009, TestKind::prp})));
    EXPECT_EQ(prp.state.errors, 1) << from;
    const Tested lucas_lehmer = run_prime_test({1009, TestKind::lucas_lehmer}, flawed(Flaw::zero_once, from));
    EXPECT_EQ(res64_of(lucas_lehmer), res64_of(run_prime_test({1009, TestKind::lucas_lehmer}))) << from;
  }
}

TEST(PrimeChecks, ACardThatKeepsFailingIsGivenUp) {
  for (const auto& [kind, flaw] : {std::pair(TestKind::prp, Flaw::wrong_for_good),
                                   {TestKind::prp, Flaw::zero_for_good},
                                   {TestKind::lucas_lehmer, Flaw::zero_for_good}}) {
    const Tested run = run_prime_test({1009, kind}, flawed(flaw, 300));
    EXPECT_EQ(run.result.ending, Ending::error);
    EXPECT_TRUE(mentions(run.result.error, "keeps failing"));
    EXPECT_FALSE(run.verdict);
    EXPECT_EQ(run.result.status.tested, 0) << "what failed its check must not stay counted";
  }
}

TEST(PrimeChecks, AnotherDeviceTakesOver) {
  const auto opened = std::make_shared<int>(0);
  const auto first_is_bad = [=](Device& device, const Family& family, u32 p, u32 length) {
    return ++*opened == 1 ? flawed(Flaw::wrong_for_good, 1500)(device, family, p, length) : open_gmp_arithmetic(p);
  };
  const Tested run = run_prime_test({4423}, first_is_bad, 2);
  ASSERT_TRUE(run.verdict) << run.result.error;
  EXPECT_TRUE(run.verdict->is_prime);
  EXPECT_EQ(run.verdict->errors, 5);
}

TEST(PrimeChecks, RoundOffMovesToLongerTransformsWhileThereAreAny) {
  const auto sound_from = [](u32 enough) {
    return [=](Device& device, const Family& family, u32 p, u32 length) {
      return flawed(Flaw::round_off, length < enough ? 200 : ~u64(0))(device, family, p, length);
    };
  };
  for (const TestKind kind : {TestKind::prp, TestKind::lucas_lehmer}) {
    const Tested run = run_prime_test({22679, kind, 1000}, sound_from(1440));
    EXPECT_EQ(low_hex(run.state.current.get(), 64), kind == TestKind::prp ? "9434bf04e9dd6590" : "f602aa618a821226");
    EXPECT_TRUE(mentions(run.warnings, "with 1440 words"));
    EXPECT_EQ(run.state.errors, 0);
  }
  const Tested run = run_prime_test({.exponent = 22679, .stop_at = 1000, .family = &integer_family()}, sound_from(768));
  EXPECT_EQ(low_hex(run.state.current.get(), 64), "9434bf04e9dd6590");
  EXPECT_TRUE(mentions(run.warnings, "the size of a word reached 0.450 again; going on from iteration"));
  EXPECT_TRUE(mentions(run_prime_test({22679}, sound_from(~0u)).result.error, "even in the longest transform"));
}

TEST(PrimeChecks, WagstaffPrimesAreTheKnownOnes) {
  const std::set<u32> known = {3, 5, 7, 11, 13, 17, 19, 23, 31, 43, 61, 79, 101, 127, 167, 191, 199, 313, 347};
  for (Big p = 3; p < 400; mpz_nextprime(p.get_mpz_t(), p.get_mpz_t())) {
    PrimeTest test{.exponent = u32(p.get_ui()), .is_plus = true, .factors = {3}};
    if (p > 7) test.fault_at = test.exponent * 7 % 11;
    const Tested run = run_prime_test(test);
    ASSERT_TRUE(run.verdict) << p << ": " << run.result.error;
    EXPECT_EQ(run.verdict->is_prime, known.contains(test.exponent)) << p;
    EXPECT_EQ(run.state.errors, u64(p > 7)) << p;
  }
}

// The test and its checks take 1,316 squarings, and making the proof some 700 before its own check.
TEST(PrimeChecks, ADeviceThatFailsInTheProofDoesNotLoseTheResult) {
  const PrimeTest test{.exponent = 1279, .proof = ProofOrder{4, scratch("proof")}, .jobs_folder = scratch("jobs")};
  for (const auto& [flaw, warning] : {std::pair(Flaw::lost, "off the bus"),
                                      {Flaw::wrong_for_good, "failed its check both times"},
                                      {Flaw::round_off, "longest transform"}}) {
    const Tested run = run_prime_test(test, flawed(flaw, 1500));
    ASSERT_TRUE(run.verdict) << run.result.error;
    EXPECT_TRUE(run.verdict->is_prime && !run.verdict->proof);
    EXPECT_TRUE(mentions(run.warnings, warning));
  }
}

TEST(PrimeChecks, AStateFromALaterVersionIsRefused) {
  const TestState state{1, 20, at_hand(5), 30, at_hand(mersenne_number(127) - 1), 4, 36, at_hand(7)};
  const Bytes bytes = encode(state, 127);
  EXPECT_EQ(encode(decode_test_state(bytes, 127), 127), bytes);
  EXPECT_TRUE(mentions(error_of([&] { decode_test_state("3" + bytes.substr(1), 127); }), "newer version"));
  for (size_t size = 1; size < bytes.size(); ++size)
    EXPECT_TRUE(mentions(error_of([&] { decode_test_state(bytes.substr(0, size), 127); }), "does not fit"));
}

}  // namespace
}  // namespace quern::mersenne
