// The transform against GMP and published residues.
#include <atomic>
#include <random>
#include <utility>

#include "bigmul/digits.h"
#include "bigmul/tuning.h"
#include "device/discovery.h"
#include "mersenne/prime_job.h"
#include "support/prime_data.h"

namespace quern::bigmul {
namespace {

using namespace device;
using namespace gpu;
using namespace mersenne;
using namespace runner;
using namespace test;

Big random_residue(u32 exponent, u64 seed) {
  gmp_randclass random(gmp_randinit_default);
  random.seed(seed);
  return random.get_z_bits(exponent);
}

Big plain_remainder(const Big& value, Modulus modulus) {
  Big rest;
  mpz_mod(rest.get_mpz_t(), value.get_mpz_t(), modulus.value().get_mpz_t());
  return rest;
}

Big value_in(Arithmetic& arithmetic, Register x) {
  const Residue residue = arithmetic.read(x);
  run_queued(arithmetic);
  return residue.get();
}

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

// As in CUDA, a recording is made once, and an event or a copy in it would be lost or broken.
class RecordingQueue final : public GpuQueue {
 public:
  explicit RecordingQueue(std::unique_ptr<GpuQueue> real) : real_(std::move(real)) {}

  void launch(const GpuFunction& function, u32 blocks, u32 threads, std::span<const u32> arguments,
              std::span<const GpuBuffer* const> buffers) override {
    if (!tape_) return real_->launch(function, blocks, threads, arguments, buffers);
    tape_->emplace_back(
        [this, &function, blocks, threads, words = Words(arguments.begin(), arguments.end()),
         all = std::vector(buffers.begin(), buffers.end())] { real_->launch(function, blocks, threads, words, all); });
  }

  void copy(GpuBuffer& to, const GpuBuffer& from, size_t words) override { outside_recordings().copy(to, from, words); }
  std::unique_ptr<GpuEvent> mark() override { return outside_recordings().mark(); }

  std::function<void()> record(std::function<void()> launches) override {
    tape_.emplace();
    launches();
    return [tape = *std::exchange(tape_, std::nullopt)] {
      for (const auto& one : tape) one();
    };
  }

 private:
  GpuQueue& outside_recordings() {
    if (tape_) throw DeviceError("a recording may only launch");
    return *real_;
  }

  std::unique_ptr<GpuQueue> real_;
  std::optional<std::vector<std::function<void()>>> tape_;
};

// A real driver that admits to less, and refuses more.
class LesserGpu final : public Gpu {
 public:
  LesserGpu(Gpu& real, bool has_doubles) : real_(real), has_doubles_(has_doubles) {}

  const DeviceInfo& info() const override { return real_.info(); }
  GpuLimits limits() const override { return {real_.limits().dialect, 256, 32 << 10, 1024, 32 << 10, has_doubles_}; }
  std::unique_ptr<GpuFunction> build(const std::string& source) override { return real_.build(source); }
  std::unique_ptr<GpuFunction> build_for(const std::string& source, KernelNeeds needs) override {
    if (needs.shared_bytes > 32 << 10) throw DeviceError("too much local memory");
    return real_.build_for(source, needs);
  }
  std::unique_ptr<GpuQueue> make_queue() override { return std::make_unique<RecordingQueue>(real_.make_queue()); }
  std::unique_ptr<GpuBuffer> allocate(size_t words) override { return real_.allocate(words); }
  void write(GpuBuffer& to, std::span<const u32> words) override { real_.write(to, words); }
  void read(const GpuBuffer& from, size_t first, std::span<u32> words) override { real_.read(from, first, words); }

 private:
  Gpu& real_;
  bool has_doubles_;
};

class PrimeTransform : public EveryBackend {};

INSTANTIATE_TEST_SUITE_P(On, PrimeTransform, testing::Values("opencl", "cuda"),
                         [](const auto& kind) { return kind.param; });

// Of 1,536 words, in four passes.
Shape small_deep_shape() { return {{.radices = {4, 4}, .threads = 32}, {.radices = {4, 4}, .threads = 32}, 3}; }

void try_random_operations(const std::unique_ptr<Arithmetic>& arithmetic, Modulus modulus, bool is_for_pm1) {
  const u32 p = modulus.exponent;
  std::mt19937 random(2);
  const std::array<Big, 6> special = {0, 1, 2, modulus.value() - 1, Big(1) << (p - 1), mersenne_number(p - 1)};
  std::array<Big, 3> expected;
  for (u32 round = 0; round < 300; ++round) {
    const Register x = round < 3 ? round : u32(random() % 3), y = u32(random() % 3);
    const u64 choice = round < 3 ? 0 : random() % (is_for_pm1 ? 12 : 8);
    if (choice <= 1) {
      arithmetic->load(x, expected[x] = choice == 0 ? random_residue(p, round) : special[random() % special.size()]);
    } else if (choice == 2 && x != y) {
      arithmetic->copy(x, y);
      expected[x] = expected[y];
    } else if (choice <= 5) {
      arithmetic->multiply(x, y);
      expected[x] = plain_remainder(expected[x] * expected[y], modulus);
    } else if (choice >= 10) {
      const Register z = u32(random() % 3);
      arithmetic->keep(0, y);
      arithmetic->keep(1, z);
      arithmetic->multiply_by_kept(x, 0, choice == 10 ? std::optional<Slot>(1) : std::nullopt);
      expected[x] = plain_remainder(expected[x] * (expected[y] - (choice == 10 ? expected[z] : Big(0))), modulus);
    } else if (choice >= 8) {
      const auto times = u32(random() % 80);
      const Big bits = random_residue(times, round);
      arithmetic->raise(x, times, bits);
      for (u32 i = times; i-- != 0;)
        expected[x] = plain_remainder(expected[x] * expected[x] * (1 + 2 * mpz_tstbit(bits.get_mpz_t(), i)), modulus);
    } else {
      const u64 times = random() % 80;
      const int addend = choice == 6 ? 0 : -2;
      arithmetic->square(x, times, addend);
      for (u64 i = 0; i < times; ++i) expected[x] = plain_remainder(expected[x] * expected[x] + addend, modulus);
    }
    ASSERT_LT(run_queued(*arithmetic).round_off, 0.1);
    ASSERT_TRUE(value_in(*arithmetic, x) == expected[x]) << "round " << round;
  }
}

// The shifts reach words of every place in a block, both in recordings and outside them.
void try_shifts(Arithmetic& arithmetic, u32 p) {
  for (const u32 shift : {1u, p / 2, p - 1}) {
    Big expected = random_residue(p, shift);
    arithmetic.load_shifted(0, expected, shift);
    for (const u64 times : {1u, 83u, 9u}) {
      arithmetic.square(0, times, -2);
      for (u64 i = 0; i < times; ++i) expected = reduce(expected * expected - 2, p);
      ASSERT_TRUE(value_in(arithmetic, 0) == expected) << shift << ", " << arithmetic.describe();
    }
  }
}

TEST_P(PrimeTransform, RandomOperationsAgreeWithGmp) {
  constexpr u32 p = 23209;
  LesserGpu strict(*device->gpu(), true);
  Gpu& gpu = device->info().is_gpu ? *device->gpu() : strict;
  const auto arithmetic = open_tuned_transform(gpu, p, length_for(p).value(), Use::pm1);
  try_shifts(*arithmetic, p);
  try_random_operations(arithmetic, p, true);
}

TEST_P(PrimeTransform, RandomOperationsAgreeWithGmpModuloTwoToThePPlusOne) {
  const Modulus modulus(28'001, true);
  try_random_operations(build_transform(*device->gpu(), modulus, small_deep_shape()), modulus, false);
}

TEST(PrimeOnTheHost, RandomOperationsAgreeWithDivision) {
  for (const Modulus modulus : {Modulus(127), Modulus(5, true)})
    try_random_operations(open_gmp_arithmetic(modulus), modulus, true);
}

// Squares and multiplies a random residue, and gives the round-off of that and some more squarings.
double expect_as_gmp(Arithmetic& arithmetic, Modulus modulus, u64 more_squarings) {
  const u32 p = modulus.exponent;
  const Big x = random_residue(p, p), square = reduce(x * x, modulus);
  arithmetic.load(0, x);
  arithmetic.copy(1, 0);
  arithmetic.multiply(1, 0);
  arithmetic.square(0, 1, -2);
  double round_off = run_queued(arithmetic).round_off;
  EXPECT_TRUE(value_in(arithmetic, 0) + 2 == square) << p << ", " << arithmetic.describe();
  EXPECT_TRUE(value_in(arithmetic, 1) == square) << p << ", " << arithmetic.describe();
  for (u64 i = 0; i < more_squarings; ++i) arithmetic.square(0, 1, 0);
  round_off = std::max(round_off, run_queued(arithmetic).round_off);
  EXPECT_LT(round_off, 0.4) << p << ", " << arithmetic.describe();
  return round_off;
}

TEST_P(PrimeTransform, WorksIn32KiBOfLocalMemory) {
  LesserGpu small(*device->gpu(), true);
  constexpr u32 p = 38'000'009;
  const auto arithmetic = open_tuned_transform(small, p, length_for(p).value());
  EXPECT_TRUE(mentions(arithmetic->describe(), "4 passes"));
  EXPECT_GT(expect_as_gmp(*arithmetic, p, 1), 0.01);
}

void expect_pm1_steps_as_gmp(Arithmetic& arithmetic, u32 p) {
  const Big x = random_residue(p, 1), y = random_residue(p, 2), tripled = reduce(3 * x * x, p);
  arithmetic.load(0, x);
  arithmetic.load(1, y);
  arithmetic.keep(0, 0);
  arithmetic.raise(0, 1, 1);
  arithmetic.keep(1, 0);
  arithmetic.multiply_by_kept(1, 0, 1);
  EXPECT_LT(run_queued(arithmetic).round_off, 0.4) << arithmetic.describe();
  EXPECT_TRUE(value_in(arithmetic, 1) == reduce(y * (x - tripled), p)) << arithmetic.describe();
}

TEST_P(PrimeTransform, FourPassesAndWideCarriesServePm1) {
  if (!device->info().is_gpu) GTEST_SKIP() << "this needs a real GPU";
  constexpr u32 p = 136'279'841;
  LesserGpu small(*device->gpu(), true);
  expect_pm1_steps_as_gmp(*open_tuned_transform(small, p, length_for(p).value(), Use::pm1), p);
}

TEST_P(PrimeTransform, NeedsDoublePrecision) {
  LesserGpu single(*device->gpu(), false);
  EXPECT_TRUE(mentions(error_of([&] { open_tuned_transform(single, 23209, 1152); }), "no double precision"));
}

u32 nearest_prime(u32 from, int direction) {
  while (mpz_probab_prime_p(Big(from).get_mpz_t(), 20) == 0) from += u32(direction);
  return from;
}

void expect_as_published(Arithmetic& arithmetic, u32 p, int addend, const std::map<u64, std::string>& residues) {
  arithmetic.load(0, addend == 0 ? 3 : 4);
  for (u64 done = 0; const auto& [iteration, res64] : residues) {
    if (iteration > (p < 20'000'000 ? 1000 : 100)) break;
    for (; done < iteration; ++done) arithmetic.square(0, 1, addend);
    EXPECT_EQ(low_hex(value_in(arithmetic, 0), 64), res64) << p << " at " << iteration << ", " << arithmetic.describe();
  }
}

// The ends of the range against GMP. Then the published exponents in it, or else the nearest below.
void try_length(Gpu& gpu, size_t index, const InterimResidues& prp, const InterimResidues& lucas_lehmer) {
  const u32 length = transform_lengths()[index];
  const u32 lowest = index == 0 ? min_transformed_exponent : largest_exponent_for(transform_lengths()[index - 1]) + 1;
  const u32 highest = nearest_prime(std::min(largest_exponent_for(length), largest_exponent), -1);
  const std::vector<Shape> shapes = shapes_for(length, gpu.limits(), gpu.info());
  const Shape& shape = shapes[index / 8 % shapes.size()];  // tuning may choose any
  expect_as_gmp(*build_transform(gpu, nearest_prime(lowest, 1), shape), nearest_prime(lowest, 1), 0);
  const double round_off = expect_as_gmp(*build_transform(gpu, highest, shape), highest, length < 1 << 24 ? 1000 : 200);
  fmt::print("{} words, {}: round-off {:.3f} at {}\n", length, shape.name(), round_off, highest);

  for (auto row = prp.upper_bound(highest); row != prp.begin();) {
    const bool is_first = row == prp.upper_bound(highest);
    const auto p = u32((--row)->first);
    if (p < lowest && (!is_first || p < min_exponent_for(length))) break;
    if (row->second.begin()->first > 1000) continue;
    const auto arithmetic = build_transform(gpu, p, shape);
    expect_as_published(*arithmetic, p, 0, row->second);
    if (lucas_lehmer.contains(p)) expect_as_published(*arithmetic, p, -2, lucas_lehmer.at(p));
  }
}

TEST_P(PrimeTransform, EveryLengthIsRightAtBothEndsOfItsRange) {
  NEEDS_SHARED_DATA();
  if (!device->info().is_gpu) GTEST_SKIP() << "this compiles over a thousand kernels, and needs a real GPU";
  const InterimResidues prp = interim_residues({"prp-interim-mlucas.tsv", "prp-interim.tsv"});
  const InterimResidues lucas_lehmer = interim_residues({"ll-interim-mlucas.tsv"});
  // An NVIDIA card has had them all through CUDA.
  const size_t stride = device->gpu()->limits().dialect == Dialect::opencl_nvidia ? 9 : 1;
  const u64 room = std::clamp<u64>(device->info().memory_bytes >> 32, 1, std::thread::hardware_concurrency());
  std::atomic<size_t> next = 0;
  std::vector<std::future<void>> threads;
  for (u64 i = 0; i < room; ++i)
    threads.push_back(std::async(std::launch::async, [&] {
      for (size_t taken = 0; (taken = next.fetch_add(stride)) < transform_lengths().size();)
        try_length(*device->gpu(), transform_lengths().size() - 1 - taken, prp, lucas_lehmer);
    }));
  for (auto& thread : threads) thread.get();
}

// Every family of lengths twice or more, at the top of its range.
TEST_P(PrimeTransform, ASampleOfLengthsServesWagstaffNumbersAndPm1) {
  if (!device->info().is_gpu) GTEST_SKIP() << "this compiles hundreds of kernels, and needs a real GPU";
  Gpu& gpu = *device->gpu();
  const size_t stride = gpu.limits().dialect == Dialect::opencl_nvidia ? 37 : 7;
  std::vector<std::future<void>> threads;
  for (size_t index = 4; transform_lengths()[std::min(index, transform_lengths().size() - 1)] <= 20 << 20;
       index += stride)
    threads.push_back(std::async(std::launch::async, [&gpu, index] {
      const u32 length = transform_lengths()[index], p = nearest_prime(largest_exponent_for(length), -1);
      const std::vector<Shape> shapes = shapes_for(length, gpu.limits(), gpu.info());
      const Shape& shape = shapes[index / 8 % shapes.size()];
      const double plus = expect_as_gmp(*build_transform(gpu, {p, true}, shape), {p, true}, 300);
      const auto arithmetic = build_transform(gpu, p, shape, Use::pm1);
      const double minus = expect_as_gmp(*arithmetic, p, 300);
      expect_pm1_steps_as_gmp(*arithmetic, p);
      fmt::print("{} words, {}: round-off {:.3f} modulo 2^p + 1, and {:.3f} modulo 2^p - 1\n", length, shape.name(),
                 plus, minus);
    }));
  for (auto& thread : threads) thread.get();
}

}  // namespace
}  // namespace quern::bigmul
