// Trial factoring on each back end, against GMP and published factors, and on devices that fail.
#include <deque>

#include "device/cpu.h"
#include "device/discovery.h"
#include "runner/runner.h"
#include "support/prime_data.h"
#include "tf/check.h"
#include "tf/tf_job.h"

namespace quern::test {
namespace {

using tf::Form;

Result run_tf_job(tf::TfJob& job, const std::shared_ptr<Device>& device) {
  Listener silent;
  Clock clock;
  return run_job(job, {{device}}, {}, silent, clock);
}

std::vector<Big> witnesses_on(const std::shared_ptr<Device>& device, const tf::Range& range,
                              const tf::TfOptions& options = {}) {
  tf::TfJob job(tf::WitnessRule(range), options);
  const Result result = run_tf_job(job, device);
  EXPECT_EQ(result.ending, Ending::exhausted) << range.name() << ": " << result.error;
  return job.witnesses();
}

// By the definition, with no classes and no sieve.
std::vector<Big> witnesses_by_gmp(const tf::Range& range) {
  const u32 p = range.exponent, t = tf::WitnessRule(range).bits();
  const Big step = 2 * Big(p), top = Big(1) << range.high_bits;
  const Interval ks = range.k_range.value_or(Interval{1, top / step + 1});
  std::vector<Big> found;
  for (Big q = ks.begin * step + 1, residue; q < ks.end * step && q < top; q += step) {
    if (q < Big(1) << range.low_bits || (q % 8 != 1 && q % 8 != 7) || (p < 99 && q >= (Big(1) << p) - 1)) continue;
    mpz_powm_ui(residue.get_mpz_t(), Big(2).get_mpz_t(), p, q.get_mpz_t());
    if ((residue - 1) % (Big(1) << t) == 0 && mpz_probab_prime_p(q.get_mpz_t(), 24) != 0) found.push_back(q);
  }
  return found;
}

class TfOn : public testing::TestWithParam<std::tuple<std::string, Form>> {
 protected:
  void SetUp() override {
    try {
      device = open_device(choose_devices(backend()).devices.at(0));
    } catch (const Error& error) {
      BACKEND_IS_ABSENT(backend(), error.what());
    }
  }

  const std::string& backend() const { return std::get<0>(GetParam()); }
  tf::TfOptions options(bool is_special = false) const { return {std::get<1>(GetParam()), {}, is_special}; }

  std::shared_ptr<Device> device;
};

INSTANTIATE_TEST_SUITE_P(
    Each, TfOn, testing::Combine(testing::Values("cpu", "opencl", "cuda"), testing::Values(Form::fp64, Form::integer)),
    [](const auto& one) { return fmt::format("{}_{}", std::get<0>(one.param), name_of(std::get<1>(one.param))); });

TEST_P(TfOn, FindsTheWitnessesThatGmpDoes) {
  const Big k = Big("92940118912844");
  const tf::Range range{59000581, 73, 74, Interval{k - 100'001, k + 100'000}};
  const std::vector<Big> found = witnesses_on(device, range, options());
  EXPECT_EQ(found, witnesses_by_gmp(range));
  EXPECT_EQ(tf::factors_among(range.exponent, found), std::vector{Big("10967042028133768724729")});
}

// Some of the sieve's primes are candidates here, or the exponent itself.
TEST_P(TfOn, StartsAtTheBottom) {
  for (const u32 p : {3u, 5u, 7u, 11u, 13u, 23u, 29u, 61u, 67u, 10007u}) {
    const tf::Range range{p, 1, p < 100 ? 18u : 28u};
    EXPECT_EQ(witnesses_on(device, range, options()), witnesses_by_gmp(range)) << p;
  }
}

// So few k make every prime candidate a witness, and the audit compares each one's residue with GMP's.
TEST_P(TfOn, IsRightOnBothSidesOfEachPowerOfTwo) {
  for (u32 bits = 20; bits <= tf::max_bits; ++bits) {
    const u32 p = bits < 50 ? 509 : bits % 3 == 0 ? 4294967291 : bits % 3 == 1 ? 2147483647 : 136279841;
    const Big k = (Big(1) << bits) / 2 / p;
    const tf::Range range{p, bits - 1, std::min(bits + 1, tf::max_bits),
                          Interval{k - 200, k + (bits % 8 == 0 ? 5000 : 200)}};
    EXPECT_EQ(witnesses_on(device, range, options()), witnesses_by_gmp(range)) << bits;
  }
}

// Whole tiles, the full depth of the sieve, and a kernel of its own.
TEST_P(TfOn, AgreesWithTheCpuOnLongClasses) {
  for (const u32 bits : device->info().is_gpu ? std::vector{57u, 75u, 87u, 92u, 95u} : std::vector{75u}) {
    const Big k = (Big(1) << bits) / 2 / 136279841;
    const tf::Range range{136279841, 1, bits, Interval{std::max<Big>(k - 3'000'000'000, 1), k}};
    tf::TfOptions own = options(bits > 57);
    own.classes = range.classes();
    own.classes->resize(device->info().is_gpu ? 100 : 8);
    const std::vector<Big> found = witnesses_on(device, range, own);
    const Form other = own.form == Form::fp64 ? Form::integer : Form::fp64;
    EXPECT_EQ(found, witnesses_on(open_cpu(chosen_isa()), range, {other, own.classes})) << bits;
    EXPECT_GT(found.size(), 2);
  }
}

TEST_P(TfOn, FindsThePublishedFactors) {
  NEEDS_SHARED_DATA();
  for (const auto& row : mersenne_table("trial-factors.tsv")) {
    const Big k(row[3]);
    const auto p = u32(std::stoul(row[0])), bits = u32(std::stoul(row[2]));
    const tf::Range range{p, bits - 1, bits, Interval{std::max<Big>(k - 100'000, 1), k + 100'000}};
    EXPECT_EQ(std::ranges::count(tf::factors_among(p, witnesses_on(device, range, options())), Big(row[1])), 1) << p;
  }
}

// The CPU's, whose harvests are changed on their way.
struct FaultyTester : tf::Tester {
  using Fault = std::function<void(tf::Harvest&, u32 probe)>;

  FaultyTester(std::unique_ptr<Tester> sound, Fault own) : tester(std::move(sound)), fault(std::move(own)) {}

  std::optional<u32> prepare(size_t level) override { return tester->prepare(level); }
  void submit(const tf::Batch& batch) override { tester->submit(batch), probes.push_back(batch.probe); }

  std::optional<tf::Harvest> poll() override {
    std::optional<tf::Harvest> harvest = tester->poll();
    if (harvest) fault(*harvest, probes.front()), probes.pop_front();
    return harvest;
  }

  std::unique_ptr<Tester> tester;
  Fault fault;
  std::deque<u32> probes;
};

std::string failure_with(const FaultyTester::Fault& fault) {
  const auto opener = [&](const auto& device, const tf::TesterPlan& plan) {
    return std::make_unique<FaultyTester>(open_cpu_tester(device, plan), fault);
  };
  tf::TfJob job(tf::WitnessRule({136279841, 52, 53}), {.opener = opener});
  return run_tf_job(job, open_cpu(chosen_isa())).error;
}

TEST(TfAudit, CatchesEachKindOfFault) {
  const auto losing = [](bool the_probe) {
    return [=](tf::Harvest& harvest, u32 probe) {
      std::erase_if(harvest.reports, [&](const tf::Report& report) { return (report.residue == probe) == the_probe; });
    };
  };
  EXPECT_EQ(failure_with([](tf::Harvest&, u32) {}), "");
  EXPECT_TRUE(mentions(failure_with([](tf::Harvest& harvest, u32) { --harvest.rows; }), "left out"));
  EXPECT_TRUE(mentions(failure_with([](tf::Harvest& harvest, u32) { harvest.reports.at(0).residue ^= 1 << 29; }),
                       "wrong residue"));
  EXPECT_TRUE(mentions(failure_with([](tf::Harvest& harvest, u32) { harvest.reports.at(0).class_index = 960; }),
                       "was not given"));
  EXPECT_TRUE(mentions(failure_with(losing(true)), "lost the candidate"));
  EXPECT_TRUE(mentions(failure_with(losing(false)), "loses candidates"));
}

TEST(TfRange, HasGimpsCreditAndClasses) {
  const tf::Range range{136279841, 74, 75};
  EXPECT_NEAR(range.ghz_days(), 0.016968 * (1 << 27) * 1680 / 136279841, 1e-6);
  EXPECT_EQ(range.classes().size(), 960);
  EXPECT_NEAR(tf::WitnessRule(range).expected(), 1500, 500);
}

// The values are those of the regularised gamma function.
TEST(TfWitnesses, PoissonsLawHasItsTail) {
  EXPECT_NEAR(tf::chance_of_at_most(0, 10), 4.5400e-5, 1e-8);
  EXPECT_NEAR(tf::chance_of_at_most(5, 10), 0.067086, 1e-5);
}

}  // namespace
}  // namespace quern::test
