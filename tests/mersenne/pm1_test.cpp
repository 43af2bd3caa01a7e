// P-1: its primes and pairs, its chances, and whole runs against published factors.
#include <nlohmann/json.hpp>
#include <numeric>
#include <random>
#include <set>

#include "device/discovery.h"
#include "mersenne/pm1_factors.h"
#include "mersenne/pm1_job.h"
#include "mersenne/pm1_pairs.h"
#include "runner/runner.h"
#include "support/prime_data.h"

namespace quern::mersenne {
namespace {

using namespace bigmul;
using namespace device;
using namespace runner;
using namespace test;

std::vector<u64> primes_by_gmp(u64 after, u64 last) {
  std::vector<u64> primes;
  for (Big prime = after; mpz_nextprime(prime.get_mpz_t(), prime.get_mpz_t()), prime <= last;)
    primes.push_back(prime.get_ui());
  return primes;
}

TEST(Pm1Primes, AreThoseOfGmp) {
  for (const auto& [after, last] :
       {std::pair<u64, u64>(0, 2), {1, 49}, {7, 7}, {262'000, 263'000}, {largest_b2 - 3000, largest_b2}}) {
    std::vector<u64> primes;
    for (PrimeStream stream(after, last); !stream.empty(); stream.pop()) primes.push_back(stream.front());
    EXPECT_EQ(primes, primes_by_gmp(after, last));
  }
  u64 count = 0;
  for (PrimeStream stream(0, 10'000'000); !stream.empty(); stream.pop()) ++count;
  EXPECT_EQ(count, 664'579u);
}

TEST(Pm1Pairs, CoverEveryPrimeByWhenTheySaySo) {
  std::mt19937 random(3);
  for (int round = 0; round < 150; ++round) {
    const u64 after = 2 + random() % (round % 2 == 0 ? 12 : 5000), last = after + 1 + random() % (4u << round % 14);
    const u64 room = 1 + random() % (1 << round % 9);
    const std::vector<u64> primes = primes_by_gmp(after, last);
    std::set<u64> left(primes.begin(), primes.end());
    Pairing pairing(plan_pairs(after, last, room), after, last);
    ASSERT_LE(pairing.plan().offsets.size(), room);
    while (!pairing.is_done()) {
      const u64 centre = pairing.centre();
      for (const u32 index : pairing.take()) {
        const u32 offset = pairing.plan().offsets.at(index);
        ASSERT_NE(left.erase(centre - offset) + left.erase(centre + offset), 0u);
      }
      ASSERT_TRUE(left.empty() || *left.begin() > pairing.covered()) << after << " to " << last << " in " << room;
    }
    EXPECT_TRUE(left.empty());
    EXPECT_EQ(pairing.covered(), last);
  }
}

TEST(Pm1Pairs, MoreMemoryMakesFewerProducts) {
  const auto products_a_prime = [](u64 room) {
    u64 products = 0;
    for (Pairing pairing(plan_pairs(1'000'000, 30'000'000, room), 1'000'000, 30'000'000); !pairing.is_done();)
      products += pairing.take().size() + 2;
    return double(products) / 1'779'361;
  };
  EXPECT_LT(products_a_prime(1100), 0.65);
  EXPECT_NEAR(products_a_prime(100), 0.9, 0.1);
}

TEST(Pm1Bounds, DickmansFunctionHasItsKnownValues) {
  EXPECT_EQ(dickman(0.5), 1);
  for (const auto& [u, rho] : {std::pair(2.0, 1 - std::log(2)), {3, 4.860839e-2}, {5, 3.547247e-4}, {10, 2.770172e-11}})
    EXPECT_NEAR(dickman(u) / rho, 1, 0.002) << u;
}

// Dickman's function is a limit, of which small numbers fall a little short.
TEST(Pm1Bounds, TheChanceOfSmoothnessIsNearACount) {
  constexpr u64 first = 1'000'000'000'000, b1 = 10'000, b2 = 300'000;
  std::vector<u64> rests(20'000);
  std::iota(rests.begin(), rests.end(), first);
  for (const u64 prime : primes_by_gmp(1, b1))
    for (u64 at = round_up(first, prime) - first; at < rests.size(); at += prime)
      while (rests[at] % prime == 0) rests[at] /= prime;
  for (const u64 bound : {b1, b2}) {
    const auto smooth = double(std::ranges::count_if(rests, [&](u64 rest) { return rest <= bound; }));
    EXPECT_NEAR(smooth / double(rests.size()) / chance_of_smoothness(std::log(first), {b1, bound}), 0.9, 0.1);
  }
}

TEST(Pm1Bounds, FollowWhatAFactorIsWorth) {
  const Pm1Request fallback{.exponent = 136'279'841, .trial_bits = 77};
  const Bounds bounds = choose_bounds(fallback);
  EXPECT_TRUE(bounds.b1 >= 300'000 && bounds.b1 <= 1'000'000 && bounds.b2 >= 10 * bounds.b1) << bounds.b1;
  EXPECT_TRUE(is_worth_running(fallback));
  Pm1Request other = fallback;
  other.tests_saved = 2;
  EXPECT_GT(choose_bounds(other).b1, bounds.b1);
  other.trial_bits = 82;
  EXPECT_LT(chance_of_factor(other, bounds), 0.8 * chance_of_factor(fallback, bounds));
  other.trial_bits = 120;
  EXPECT_FALSE(is_worth_running(other));
  EXPECT_EQ(choose_bounds({.exponent = fallback.exponent, .b1 = 12'345}).b1, 12'345u);
  EXPECT_EQ(choose_bounds({.exponent = fallback.exponent, .b2 = 50}).b2, 50u);
}

struct Factored {
  Result run;
  std::optional<Pm1Result> result;
  TestState state;
  std::string warnings;

  Big product() const {
    Big all = 1;
    for (const Big& factor : result.value().factors) all *= factor;
    return all;
  }
};

Factored run_pm1_job(const Pm1Request& request, PrimeTest settings = {}, RunOptions options = {},
                     const std::shared_ptr<Device>& device = nullptr) {
  static const std::shared_ptr<Device> cpu = open_device(choose_devices("cpu").devices[0]);
  std::string warnings;
  settings.warn = [&](const std::string& warning) { warnings += warning + '\n'; };
  options.throttle.slice = 0.002;
  Pm1Job job(request, settings);
  Recorder recorder;
  Clock clock;
  Result run = run_job(job, {MonitoredDevice{device ? device : cpu}}, options, recorder, clock);
  return {std::move(run), job.result(), job.state(), warnings};
}

void expect_published_factors(u32 minimum, u32 maximum, const std::shared_ptr<Device>& device) {
  for (const auto& row : mersenne_table("pm1.tsv")) {
    const u64 p = std::stoull(row[0]);
    if (p < minimum || p > maximum || row[4] == "0") continue;
    const Factored factored = run_pm1_job({u32(p), std::stoull(row[1]), std::stoull(row[2])}, {}, {}, device);
    ASSERT_TRUE(factored.result) << p << ": " << factored.run.error;
    EXPECT_EQ(std::ranges::count(factored.result->factors, Big(row[3])), 1) << p << " in stage " << row[4];
    EXPECT_EQ(factored.result->b2.has_value(), row[1] != row[2]);
    EXPECT_EQ(factored.warnings, "") << p;
    if (row[4] == "2" && p < 30'000) {
      EXPECT_NE(run_pm1_job({u32(p), std::stoull(row[1]), 0}).product() % Big(row[3]), 0) << p;
    }
  }
}

TEST(Pm1, FindsThePublishedFactors) {
  NEEDS_SHARED_DATA();
  expect_published_factors(0, 600'000, nullptr);
}

TEST(Pm1, Stage1HasThePublishedExponentsAndDivisors) {
  NEEDS_SHARED_DATA();
  for (const auto& row : mersenne_table("pm1-stage1-residues.tsv")) {
    const auto p = u32(std::stoul(row[0]));
    const Big power = stage_1_exponent(p, std::stoull(row[1]));
    EXPECT_EQ(std::to_string(mpz_sizeinbase(power.get_mpz_t(), 2)), row[2]);
    if (p > 200'000) continue;
    EXPECT_EQ(run_pm1_job({p, std::stoull(row[1]), 0}).product(), Big(row[4]));
    // Stage 2 keeps the residue of stage 1, and this one would take days.
    for (double seconds = 0.3;; seconds *= 2) {
      const TestState state = run_pm1_job({p, std::stoull(row[1]), largest_b2}, {}, {.seconds = seconds}).state;
      if (state.checked_iteration + 1 != std::stoull(row[2]) && seconds < 30) continue;
      EXPECT_EQ(low_hex(state.checked.get(), 64), row[3]) << p;
      break;
    }
  }
}

TEST(Pm1, SplitsWhatItFindsAndNeverGivesTheNumberItself) {
  using Factors = std::vector<Big>;
  const auto factors = [](const Pm1Request& request) { return run_pm1_job(request).result.value().factors; };
  EXPECT_EQ(factors({11, 100, 1000}), (Factors{23, 89}));
  EXPECT_EQ(factors({29, 100, 0}), (Factors{233, 1103, 2089}));
  EXPECT_EQ(factors({67, 100, 9000}), (Factors{193707721}));
  EXPECT_EQ(factors({67, 3000, 9000}), (Factors{193707721, Big("761838257287")}));
  EXPECT_EQ(factors({.exponent = 29, .b1 = 100, .known_factors = {1103}}), (Factors{233, 2089}));
  EXPECT_EQ(factors({.exponent = 29, .b1 = 100, .known_factors = {233, 1103}}), Factors{});
  for (const u32 p : {3u, 7u, 31u, 61u}) {
    const Factored prime = run_pm1_job({p, 2000, 10'000});
    EXPECT_EQ(prime.result.value().factors, Factors{});
    EXPECT_TRUE(mentions(prime.warnings, "the whole number"));
  }
}

TEST(Pm1, ChosenBoundsStopAtAFactorOfStage1) {
  const Factored chosen = run_pm1_job({.exponent = 20129, .b1 = 47, .tests_saved = 100});
  EXPECT_EQ(chosen.product() % 105959057, 0);
  EXPECT_FALSE(chosen.result->b2);
}

TEST(Pm1, ABitFlippedAtAnyStepOfStage1IsCaughtAndRepaired) {
  const Pm1Request request{20129, 47, 0};
  for (u64 at = 0; at <= Pm1Plan(request).end_of_stage_1(); ++at) {
    PrimeTest settings;
    settings.fault_at = at;
    const Factored factored = run_pm1_job(request, settings);
    ASSERT_EQ(factored.product() % 105959057, 0) << at;
    EXPECT_EQ(factored.result->errors, 1u) << at;
  }
}

// The factor shows at 3583, so the accumulator must survive the last stop. Each run has another table.
TEST(Pm1, GoesOnInBothStages) {
  const Pm1Request request{144'139, 1000, 14'000};
  const u64 stage_1 = Pm1Plan(request).end_of_stage_1();
  const std::shared_ptr<Device> cpu = open_device(choose_devices("cpu").devices[0]);
  u64 reached = 0, memory = 100'000;
  for (const u64 stop : {u64(100), stage_1 + 100, stage_1 + 4000, ~u64(0)}) {
    PrimeTest settings;
    settings.max_memory = memory *= 3;
    settings.stage_2_check_ratio = 1;
    Pm1Job job(request, settings);
    Recorder recorder;
    recorder.command = [&] {
      EXPECT_GE(job.state().iteration, reached);
      return job.state().iteration > stop ? Command::quit : Command::none;
    };
    Clock clock;
    run_job(job, {MonitoredDevice{cpu}},
            {.throttle = {.slice = 0.002}, .jobs_folder = scratch("jobs"), .checkpoint_every = 0.04}, recorder, clock);
    reached = job.state().iteration;
    if (job.result()) {
      EXPECT_EQ(std::ranges::count(job.result()->factors, Big(3098700223)), 1);
      EXPECT_EQ(job.result()->errors, 0u);
      EXPECT_GT(stop, stage_1 + 100) << "it could not be stopped";
      return;
    }
  }
  FAIL() << "it did not finish";
}

TEST(Pm1Command, PrintsTheChanceAndAResultLine) {
  const Finished run = quern({"prime", "4133", "--pm1", "--b1", "23", "--b2", "2099"});
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_TRUE(mentions(run.err, "% chance of a factor"));
  const auto line = nlohmann::json::parse(run.out);
  EXPECT_EQ(line["status"], "F");
  EXPECT_EQ(line["worktype"], "P-1");
  EXPECT_EQ(line["b2"], 2099);
  EXPECT_EQ(std::ranges::count(line["factors"], "11173615097"), 1);
  EXPECT_EQ(nlohmann::json::parse(quern({"prime", "1277", "--pm1"}).out)["status"], "NF");
}

// One stopped in each stage. The second has already met its factor.
TEST(Pm1Command, ReleasedCheckpointsResume) {
  std::filesystem::copy("tests/samples/pm1-jobs-1", scratch("jobs"), std::filesystem::copy_options::recursive);
  for (const auto& [b1, b2] : {std::pair("200000", "200000"), {"23", "3000000"}}) {
    const Finished run = quern({"prime", "4133", "--pm1", "--b1", b1, "--b2", b2, "--dir", scratch("jobs")});
    EXPECT_TRUE(mentions(run.err, "resuming job"));
    EXPECT_FALSE(mentions(run.err, "warning"));
    EXPECT_TRUE(mentions(run.out, "\"11173615097\""));
  }
}

TEST(Pm1, BadRequestsAreRefused) {
  const auto refusal = [](const Pm1Request& request) { return error_of([&] { Pm1Job job(request); }); };
  EXPECT_TRUE(mentions(refusal({1001}), "not prime"));
  EXPECT_TRUE(mentions(refusal({1277, 1}), "B1 must be"));
  EXPECT_TRUE(mentions(refusal({1277, largest_b1 + 1}), "B1 must be"));
  EXPECT_TRUE(mentions(refusal({1277, 100, largest_b2 + 1}), "B2 must be"));
  EXPECT_TRUE(mentions(refusal({.exponent = 11, .known_factors = {7}}), "7 is not a factor"));
  EXPECT_TRUE(mentions(refusal({.exponent = 11, .known_factors = {23, 89}}), "none is left"));
}

class Pm1OnACard : public EveryBackend {};

INSTANTIATE_TEST_SUITE_P(On, Pm1OnACard, testing::Values("opencl", "cuda"),
                         [](const auto& kind) { return kind.param; });

TEST_P(Pm1OnACard, FindsThePublishedFactors) {
  NEEDS_SHARED_DATA();
  expect_published_factors(20'219, device->info().is_gpu ? 12'000'000 : 20'219, device);
}

}  // namespace
}  // namespace quern::mersenne
