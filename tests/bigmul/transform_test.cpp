// The transform against GMP and published residues.
#include "bigmul/digits.h"
#include "bigmul/transform_checks.h"
#include "device/discovery.h"

namespace quern::bigmul {
namespace {

using namespace device;
using namespace gpu;
using namespace mersenne;
using namespace runner;
using namespace test;

TEST(PrimeDigits, RemaindersAreThoseOfDivision) {
  for (const u32 p : {2u, 3u, 61u, 127u, 521u})
    for (const Big& near :
         {Big(0), mersenne_number(p), Big(mersenne_number(p) * mersenne_number(p)), random_residue(2 * p, p)})
      for (int offset = -3; offset <= 3; ++offset)
        for (const Modulus modulus : {Modulus(p), Modulus(p, true)})
          for (const Big& value : {Big(near + offset), Big(offset - near)})
            EXPECT_EQ(reduce(value, modulus), plain_remainder(value, modulus));
}

TEST(PrimeDigits, WordsStandForTheirPowersOfTwo) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const auto length = u32(2 + random() % 70), p = u32(13 * length + random() % (11 * length));
    const Modulus modulus(p, round % 2 == 0);
    const auto value_of = [&](const Words& digits) {
      Big sum;
      for (u32 j = 0; j < length; ++j) sum += Big(std::int32_t(digits[j])) << divide_up(j * p, length);
      return plain_remainder(sum, modulus);
    };
    Words any(length);
    for (u32& word : any) word = u32(random());
    EXPECT_EQ(from_digits(any, modulus), value_of(any));
    for (const Big& value : {random_residue(p, random()), Big(modulus.value() - 1), Big(0)}) {
      Words digits(length);
      to_digits(value, modulus, digits);
      EXPECT_EQ(value_of(digits), plain_remainder(value, modulus));
      for (const u32 digit : digits) ASSERT_LE(std::abs(std::int32_t(digit)), (1 << p / length) + 1);
    }
  }
}

TEST(PrimeShapes, LengthsAreCloseAndCoverEveryExponent) {
  const std::vector<u32>& lengths = transform_lengths();
  EXPECT_TRUE(length_for(min_transformed_exponent));
  EXPECT_TRUE(length_for(largest_exponent));
  for (size_t i = 1; i < lengths.size(); ++i) {
    EXPECT_LE(lengths[i], 1.15 * lengths[i - 1]);
    EXPECT_EQ(length_for(largest_exponent_for(lengths[i - 1]) + 1), lengths[i]);
  }
}

TEST(PrimeShapes, EveryLengthFitsSmallAndLargeCards) {
  const DeviceInfo card{.id = "", .name = "", .is_gpu = true, .compute_units = 132};
  for (const auto& [threads, bytes] : {std::pair(256u, 32u << 10), {1024u, 227u << 10}})
    for (const u32 length : transform_lengths()) {
      const auto shapes = shapes_for(length, {.threads_per_block = threads, .max_shared_bytes = bytes}, card);
      ASSERT_FALSE(shapes.empty()) << length;
      EXPECT_TRUE(threads == 256 || length > 16 << 20 || shapes[0].depth == 1) << length << " words take four passes";
      for (const Shape& shape : shapes) {
        EXPECT_EQ(shape.words(), length);
        EXPECT_LE(16 * std::max(shape.rows.tile_points(), shape.columns.tile_points()), bytes);
        EXPECT_LE(std::max(shape.rows.threads, shape.columns.threads), threads);
      }
    }
}

class PrimeTransform : public EveryBackend {};

INSTANTIATE_TEST_SUITE_P(On, PrimeTransform, testing::Values("opencl", "cuda"),
                         [](const auto& kind) { return kind.param; });

// Of 1,536 words, in four passes.
Shape small_deep_shape() { return {{.radices = {4, 4}, .threads = 32}, {.radices = {4, 4}, .threads = 32}, 3}; }

TEST_P(PrimeTransform, RandomOperationsAgreeWithGmp) {
  constexpr u32 p = 23209;
  LesserGpu strict(*device->gpu(), true);
  Gpu& gpu = device->info().is_gpu ? *device->gpu() : strict;
  const auto arithmetic = open_tuned_transform(gpu, fp64_family(), p, length_for(p).value(), Use::pm1);
  try_shifts(*arithmetic, p);
  try_random_operations(arithmetic, p, true);
}

TEST_P(PrimeTransform, RandomOperationsAgreeWithGmpModuloTwoToThePPlusOne) {
  const Modulus modulus(28'001, true);
  try_random_operations(build_transform(*device->gpu(), fp64_family(), modulus, small_deep_shape()), modulus, false);
}

TEST(PrimeOnTheHost, RandomOperationsAgreeWithDivision) {
  for (const Modulus modulus : {Modulus(127), Modulus(5, true)})
    try_random_operations(open_gmp_arithmetic(modulus), modulus, true);
}

TEST_P(PrimeTransform, WorksIn32KiBOfLocalMemory) {
  LesserGpu small(*device->gpu(), true);
  constexpr u32 p = 38'000'009;
  const auto arithmetic = open_tuned_transform(small, fp64_family(), p, length_for(p).value());
  EXPECT_TRUE(mentions(arithmetic->describe(), "4 passes"));
  EXPECT_GT(expect_as_gmp(*arithmetic, p, 1), 0.01);
}

TEST_P(PrimeTransform, FourPassesAndWideCarriesServePm1) {
  if (!device->info().is_gpu) GTEST_SKIP() << "this needs a real GPU";
  constexpr u32 p = 136'279'841;
  LesserGpu small(*device->gpu(), true);
  expect_pm1_steps_as_gmp(*open_tuned_transform(small, fp64_family(), p, length_for(p).value(), Use::pm1), p);
}

TEST_P(PrimeTransform, NeedsDoublePrecision) {
  LesserGpu single(*device->gpu(), false);
  EXPECT_TRUE(
      mentions(error_of([&] { open_tuned_transform(single, fp64_family(), 23209, 1152); }), "no double precision"));
}

TEST_P(PrimeTransform, EveryLengthIsRightAtBothEndsOfItsRange) {
  NEEDS_SHARED_DATA();
  if (!device->info().is_gpu) GTEST_SKIP() << "this compiles over a thousand kernels, and needs a real GPU";
  try_every_length(*device->gpu(), fp64_family());
}

// Every family of lengths twice or more, at the top of its range.
TEST_P(PrimeTransform, ASampleOfLengthsServesWagstaffNumbersAndPm1) {
  if (!device->info().is_gpu) GTEST_SKIP() << "this compiles hundreds of kernels, and needs a real GPU";
  try_sample_of_lengths(*device->gpu(), fp64_family());
}

}  // namespace
}  // namespace quern::bigmul
