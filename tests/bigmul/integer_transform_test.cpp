// The integer transform against GMP, the transform in double precision and published residues.
#include "bigmul/digits.h"
#include "bigmul/ntt_field.h"
#include "bigmul/ntt_source.h"
#include "bigmul/transform_checks.h"
#include "device/discovery.h"
#include "gpu/nvrtc.h"
#include "gpu/test_nvrtc.h"
#include "mersenne/pm1_job.h"
#include "runner/runner.h"

namespace quern::bigmul {
namespace {

using namespace test;

TEST(IntegerFields, RootsHaveTheirOrders) {
  for (const Field& field : {Field(31), Field(61)}) {
    const u64 minus_one = field.modulus() - 1;
    EXPECT_EQ(field.root(1, 4), (Field::Point{0, minus_one}));
    EXPECT_EQ(field.power(field.root(1, Field::max_order), Field::max_order / 2), (Field::Point{minus_one, 0}));
    for (const u64 order : {3u, 7u, 9u})
      for (u64 k = 1; k <= order; ++k) EXPECT_EQ(field.power(field.odd_root(1, order), k) == 1, k == order);
    EXPECT_EQ(field.mul(minus_one, minus_one), 1u);
  }
}

TEST(IntegerDigits, WideWordsStandForTheirPowersOfTwo) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    const auto length = u32(2 + random() % 70), p = u32(24 * length + random() % (22 * length));
    const Modulus modulus(p, round % 2 == 0);
    for (const Big& value : {random_residue(p, random()), Big(modulus.value() - 1), Big(0)}) {
      Words digits(size_t(2) * length);
      to_digits(value, modulus, digits, true);
      Big sum;
      for (size_t j = 0; j < length; ++j) {
        const auto digit = std::int64_t(u64(digits[2 * j + 1]) << 32 | digits[2 * j]);
        ASSERT_LE(std::abs(digit), (std::int64_t(1) << p / length) + 1);
        sum += Big(digit) << divide_up<u64>(j * p, length);
      }
      EXPECT_EQ(plain_remainder(sum, modulus), plain_remainder(value, modulus));
      EXPECT_EQ(from_digits(digits, modulus, true), plain_remainder(value, modulus));
    }
  }
}

gpu::GpuLimits card_with(u32 shared_kib) { return {gpu::Dialect::cuda, 1024, 48 << 10, 4096, shared_kib << 10, false}; }

TEST(IntegerShapes, EveryExponentHasALengthThatFitsGamingCards) {
  const Family& family = integer_family();
  EXPECT_EQ(family.length_for(min_transformed_exponent), family.lengths().front());
  EXPECT_EQ(family.length_for(largest_exponent), family.lengths().back());
  const gpu::DeviceInfo card{.id = "", .name = "", .is_gpu = true, .compute_units = 46};
  for (u32 before = 0; const u32 length : family.lengths()) {
    if (before != 0) {
      EXPECT_EQ(family.length_for(family.largest_exponent(before) + 1), length);
    }
    before = length;
    for (const u32 kib : {48u, 64u, 99u, 227u}) {
      const std::vector<Shape> shapes = family.shapes(length, card_with(kib), card);
      ASSERT_FALSE(shapes.empty()) << length << " words in " << kib;
      EXPECT_TRUE(kib < 99 || length > 7 << 20 || shapes[0].depth == 1) << length << " words take four passes";
      for (const Shape& shape : shapes) {
        EXPECT_EQ(shape.words(), length);
        EXPECT_LE(integer_tile_bytes(Direction::rows, shape.rows, shape.planes), kib << 10);
        EXPECT_LE(integer_tile_bytes(Direction::columns, shape.columns, shape.planes), kib << 10);
        EXPECT_LE(4 * family.sizes(shape, 0).spectrum, family.slot_bytes(length));
      }
    }
  }
}

// From the attribute that a cubin has for it.
u32 stack_bytes_of(const Bytes& cubin) {
  const size_t at = cubin.find(std::string_view("\x04\x11\x08\x00", 4));
  u32 bytes = ~0u;
  if (at != Bytes::npos) std::memcpy(&bytes, &cubin[at + 8], sizeof bytes);
  return bytes;
}

class IntegerKernels : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(For, IntegerKernels, testing::Values(75, 86, 89, 120));

TEST_P(IntegerKernels, NeedNoFloatingPointAndDoNotSpill) {
  NEEDS_NVRTC("13.0");
  constexpr u32 p = 136'279'841;
  const gpu::Nvrtc nvrtc(GetParam(), 13000);
  gpu::GpuLimits limits = card_with(GetParam() == 75 ? 64 : 99);
  limits.starts_early = GetParam() >= 90;
  const gpu::DeviceInfo card{.id = "", .name = "", .is_gpu = true, .compute_units = GetParam() == 75 ? 46u : 128u};
  const std::vector<Shape> shapes = integer_family().shapes(integer_family().length_for(p).value(), limits, card);
  ASSERT_FALSE(shapes.empty());
  for (const Shape& shape : shapes)
    for (size_t step = 0; step < step_names.size(); ++step) {
      if (shape.depth == 1 && direction_of(Step(step)) == Direction::middle) continue;
      const KernelSource source = integer_family().source(Step(step), shape, p, limits, true);
      EXPECT_FALSE(mentions(source.text, "double ") || mentions(source.text, "double2") ||
                   mentions(source.text, "f64"));
      EXPECT_LE(source.needs.shared_bytes, limits.max_shared_bytes);
      EXPECT_EQ(stack_bytes_of(nvrtc.compile(source.text)), 0u) << shape.name() << ", " << step_names[step];
    }
}

class IntegerTransform : public EveryBackend {
 protected:
  mersenne::Verdict test_whole(mersenne::PrimeTest test) const {
    test.family = &integer_family();
    test.warn = [](const std::string& warning) { ADD_FAILURE() << warning; };
    mersenne::PrimeJob job(test);
    run_on(job, device::open_device(device::choose_devices(GetParam()).devices[0]));
    return job.verdict().value();
  }

  static void run_on(runner::Job& job, const std::shared_ptr<Device>& card, const runner::RunOptions& options = {}) {
    Recorder recorder;
    Clock clock;
    EXPECT_EQ(run_job(job, {runner::MonitoredDevice{card}}, options, recorder, clock).error, "");
  }
};

INSTANTIATE_TEST_SUITE_P(On, IntegerTransform, testing::Values("opencl", "cuda"),
                         [](const auto& kind) { return kind.param; });

TEST_P(IntegerTransform, ServesACardWithoutDoubles) {
  constexpr u32 p = 34'001;
  LesserGpu single(*device->gpu(), false);
  const Family& family = faster_family(single, p);
  ASSERT_EQ(family.name(), "integer");
  const auto arithmetic = open_tuned_transform(single, family, p, family.length_for(p).value(), Use::pm1);
  EXPECT_TRUE(mentions(arithmetic->describe(), "integer transform of 896 words"));
  try_shifts(*arithmetic, p);
  try_random_operations(arithmetic, p, true);
}

// With nine planes, four passes, and words of fewer than 32 bits.
TEST_P(IntegerTransform, AgreesWithGmpModuloTwoToThePPlusOne) {
  const Modulus modulus(70'001, true);
  const Shape shape{{.radices = {4, 2}, .threads = 32}, {.radices = {4, 2}, .threads = 32}, 2, 1, 9};
  try_random_operations(build_transform(*device->gpu(), integer_family(), modulus, shape), modulus, false);
}

TEST_P(IntegerTransform, OutgrowsALengthThatOverflows) {
  std::string warnings;
  mersenne::PrimeJob job({.exponent = 23209,
                          .kind = mersenne::TestKind::lucas_lehmer,
                          .shift = 12345,
                          .family = &integer_family(),
                          .length = 512,
                          .warn = [&](const std::string& warning) { warnings += warning; }});
  run_on(job, device);
  EXPECT_TRUE(mentions(warnings, "with 576 words"));
  EXPECT_TRUE(job.verdict().value().is_prime);
  EXPECT_EQ(job.verdict()->errors, 0u);
}

TEST_P(IntegerTransform, ACheckpointMovesBetweenTheFamilies) {
  Bytes state;
  const mersenne::PrimeTest whole{.exponent = 23209, .family = &fp64_family()};
  for (const Family* family : {&integer_family(), &fp64_family(), &integer_family()}) {
    mersenne::PrimeTest test = whole;
    test.family = family;
    mersenne::PrimeJob job(test);
    Recorder recorder;
    std::optional<u64> first;
    const bool is_last = !state.empty() && family == &integer_family();
    recorder.command = [&] {
      if (!first) first = job.state().iteration;
      return !is_last && job.state().iteration > *first ? runner::Command::quit : runner::Command::none;
    };
    Clock clock;
    run_job(job, {runner::MonitoredDevice{device}},
            {.throttle = {.slice = 0.001}, .jobs_folder = scratch("jobs"), .checkpoint_every = 0.004}, recorder, clock);
    EXPECT_EQ(first != 0u, !state.empty());
    EXPECT_EQ(job.last_length(), family->length_for(whole.exponent));
    EXPECT_EQ(job.verdict() && job.verdict()->is_prime && job.verdict()->errors == 0, is_last);
    state = encode(job.state(), whole.exponent);
  }
}

TEST_P(IntegerTransform, FindsAFactorInStage2OfPm1) {
  mersenne::Pm1Job job({144'139, 1000, 14'000}, {.family = &integer_family(), .stage_2_check_ratio = 2});
  run_on(job, device);
  EXPECT_EQ(std::ranges::count(job.result().value().factors, Big(3098700223)), 1);
  EXPECT_EQ(job.result()->errors, 0u);
  EXPECT_EQ(job.result()->length, 3584u);
}

TEST_P(IntegerTransform, EveryLengthIsRightAtBothEndsOfItsRange) {
  NEEDS_SHARED_DATA();
  if (!device->info().is_gpu) GTEST_SKIP() << "this compiles hundreds of kernels, and needs a real GPU";
  try_every_length(*device->gpu(), integer_family());
}

TEST_P(IntegerTransform, ASampleOfLengthsServesWagstaffNumbersAndPm1) {
  if (!device->info().is_gpu) GTEST_SKIP() << "this compiles hundreds of kernels, and needs a real GPU";
  try_sample_of_lengths(*device->gpu(), integer_family());
}

TEST_P(IntegerTransform, WorksIn32KiBOfLocalMemory) {
  if (!device->info().is_gpu) GTEST_SKIP() << "this needs a real GPU";
  constexpr u32 p = 136'279'841;
  LesserGpu small(*device->gpu(), false);
  const auto arithmetic = open_tuned_transform(small, integer_family(), p, 7 << 19, Use::pm1);
  EXPECT_TRUE(mentions(arithmetic->describe(), "4 passes"));
  expect_pm1_steps_as_gmp(*arithmetic, p);
}

// They run side by side, and take minutes.
TEST_P(IntegerTransform, KnownMersennePrimesComeOutPrime) {
  if (GetParam() != "cuda") GTEST_SKIP() << "this needs a fast GPU";
  std::vector<std::future<void>> tests;
  for (const u32 p : {6972593u, 3021377u, 2976221u, 1398269u, 1257787u, 859433u, 756839u, 216091u, 132049u, 110503u,
                      86243u, 44497u, 23209u, 21701u})
    tests.push_back(std::async(std::launch::async, [this, p] {
      const mersenne::Verdict verdict = test_whole({p});
      EXPECT_TRUE(verdict.is_prime) << p;
      fmt::print("2^{}-1 in {} words: {}\n", p, verdict.length, verdict.is_prime ? "prime" : "composite");
      std::fflush(stdout);
    }));
  for (auto& one : tests) one.get();
}

}  // namespace
}  // namespace quern::bigmul
