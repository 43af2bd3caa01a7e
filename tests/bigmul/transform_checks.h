// What the tests of both families of transforms do.
#pragma once

#include <atomic>
#include <random>
#include <utility>

#include "bigmul/tuning.h"
#include "mersenne/prime_job.h"
#include "support/prime_data.h"

namespace quern::bigmul {

inline Big random_residue(u32 exponent, u64 seed) {
  gmp_randclass random(gmp_randinit_default);
  random.seed(seed);
  return random.get_z_bits(exponent);
}

inline Big plain_remainder(const Big& value, Modulus modulus) {
  Big rest;
  mpz_mod(rest.get_mpz_t(), value.get_mpz_t(), modulus.value().get_mpz_t());
  return rest;
}

inline Big value_in(Arithmetic& arithmetic, Register x) {
  const Residue residue = arithmetic.read(x);
  run_queued(arithmetic);
  return residue.get();
}

// As in CUDA, a recording is made once, and an event or a copy in it would be lost or broken.
class RecordingQueue final : public gpu::GpuQueue {
 public:
  explicit RecordingQueue(std::unique_ptr<gpu::GpuQueue> real) : real_(std::move(real)) {}

  void launch(const gpu::GpuFunction& function, u32 blocks, u32 threads, std::span<const u32> arguments,
              std::span<const gpu::GpuBuffer* const> buffers) override {
    if (!tape_) return real_->launch(function, blocks, threads, arguments, buffers);
    tape_->emplace_back(
        [this, &function, blocks, threads, words = Words(arguments.begin(), arguments.end()),
         all = std::vector(buffers.begin(), buffers.end())] { real_->launch(function, blocks, threads, words, all); });
  }

  void copy(gpu::GpuBuffer& to, const gpu::GpuBuffer& from, size_t words) override {
    outside_recordings().copy(to, from, words);
  }
  std::unique_ptr<gpu::GpuEvent> mark() override { return outside_recordings().mark(); }

  std::function<void()> record(std::function<void()> launches) override {
    tape_.emplace();
    launches();
    return [tape = *std::exchange(tape_, std::nullopt)] {
      for (const auto& one : tape) one();
    };
  }

 private:
  gpu::GpuQueue& outside_recordings() {
    if (tape_) throw DeviceError("a recording may only launch");
    return *real_;
  }

  std::unique_ptr<gpu::GpuQueue> real_;
  std::optional<std::vector<std::function<void()>>> tape_;
};

// A real driver that admits to less, and refuses more.
class LesserGpu final : public gpu::Gpu {
 public:
  LesserGpu(gpu::Gpu& real, bool has_doubles) : real_(real), has_doubles_(has_doubles) {}

  const gpu::DeviceInfo& info() const override { return real_.info(); }
  gpu::GpuLimits limits() const override {
    return {real_.limits().dialect, 256, 32 << 10, 1024, 32 << 10, has_doubles_};
  }
  std::unique_ptr<gpu::GpuFunction> build(const std::string& source) override { return real_.build(source); }
  std::unique_ptr<gpu::GpuFunction> build_for(const std::string& source, gpu::KernelNeeds needs) override {
    if (needs.shared_bytes > 32 << 10) throw DeviceError("too much local memory");
    return real_.build_for(source, needs);
  }
  std::unique_ptr<gpu::GpuQueue> make_queue() override { return std::make_unique<RecordingQueue>(real_.make_queue()); }
  std::unique_ptr<gpu::GpuBuffer> allocate(size_t words) override { return real_.allocate(words); }
  void write(gpu::GpuBuffer& to, std::span<const u32> words) override { real_.write(to, words); }
  void read(const gpu::GpuBuffer& from, size_t first, std::span<u32> words) override { real_.read(from, first, words); }

 private:
  gpu::Gpu& real_;
  bool has_doubles_;
};

inline void try_random_operations(const std::unique_ptr<Arithmetic>& arithmetic, Modulus modulus, bool is_for_pm1) {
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
inline void try_shifts(Arithmetic& arithmetic, u32 p) {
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

// Squares and multiplies a random residue, and gives the round-off of that and some more squarings.
inline double expect_as_gmp(Arithmetic& arithmetic, Modulus modulus, u64 more_squarings) {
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

inline void expect_pm1_steps_as_gmp(Arithmetic& arithmetic, u32 p) {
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

inline u32 nearest_prime(u32 from, int direction) {
  while (mpz_probab_prime_p(Big(from).get_mpz_t(), 20) == 0) from += u32(direction);
  return from;
}

inline void expect_as_published(Arithmetic& arithmetic, u32 p, int addend, const std::map<u64, std::string>& residues) {
  arithmetic.load(0, addend == 0 ? 3 : 4);
  for (u64 done = 0; const auto& [iteration, res64] : residues) {
    if (iteration > (p < 20'000'000 ? 1000 : 100)) break;
    for (; done < iteration; ++done) arithmetic.square(0, 1, addend);
    EXPECT_EQ(mersenne::low_hex(value_in(arithmetic, 0), 64), res64)
        << p << " at " << iteration << ", " << arithmetic.describe();
  }
}

// The ends of the range against GMP, and its top against the other family too. Then the published exponents in it, or
// else the nearest below.
inline void try_length(gpu::Gpu& gpu, const Family& family, size_t index, const test::InterimResidues& prp,
                       const test::InterimResidues& lucas_lehmer) {
  const u32 length = family.lengths()[index];
  const u32 lowest = index == 0 ? min_transformed_exponent : family.largest_exponent(family.lengths()[index - 1]) + 1;
  if (lowest > largest_exponent) return;
  const u32 highest = nearest_prime(std::min(family.largest_exponent(length), largest_exponent), -1);
  const std::vector<Shape> shapes = family.shapes(length, gpu.limits(), gpu.info());
  const Shape& shape = shapes[index / 8 % shapes.size()];  // tuning may choose any
  expect_as_gmp(*build_transform(gpu, family, nearest_prime(lowest, 1), shape), nearest_prime(lowest, 1), 0);
  const u64 squarings = length < 1 << 23 ? 1000 : 200;
  const auto top = build_transform(gpu, family, highest, shape);
  const double round_off = expect_as_gmp(*top, highest, squarings);
  if (const Family& fp64 = fp64_family(); &family != &fp64 && fp64.runs_on(gpu.limits())) {
    const auto other =
        build_transform(gpu, fp64, highest, fp64.shapes(*fp64.length_for(highest), gpu.limits(), gpu.info())[0]);
    other->load(0, random_residue(highest, highest));
    other->square(0, 1, -2);
    other->square(0, squarings, 0);
    EXPECT_TRUE(value_in(*other, 0) == value_in(*top, 0)) << top->describe();
  }
  fmt::print("{} words, {}: round-off {:.3f} at {}\n", length, shape.name(), round_off, highest);
  std::fflush(stdout);

  for (auto row = prp.upper_bound(highest); row != prp.begin();) {
    const bool is_first = row == prp.upper_bound(highest);
    const auto p = u32((--row)->first);
    if (p < lowest && (!is_first || p < family.min_exponent(length))) break;
    if (row->second.begin()->first > 1000) continue;
    const auto arithmetic = build_transform(gpu, family, p, shape);
    expect_as_published(*arithmetic, p, 0, row->second);
    if (lucas_lehmer.contains(p)) expect_as_published(*arithmetic, p, -2, lucas_lehmer.at(p));
  }
}

inline void try_every_length(gpu::Gpu& gpu, const Family& family) {
  const test::InterimResidues prp = test::interim_residues({"prp-interim-mlucas.tsv", "prp-interim.tsv"});
  const test::InterimResidues lucas_lehmer = test::interim_residues({"ll-interim-mlucas.tsv"});
  // An NVIDIA card has had them all through CUDA.
  const size_t stride = gpu.limits().dialect == gpu::Dialect::opencl_nvidia ? 9 : 1;
  const u64 room = std::clamp<u64>(gpu.info().memory_bytes >> 32, 1, std::thread::hardware_concurrency());
  std::atomic<size_t> next = 0;
  std::vector<std::future<void>> threads;
  for (u64 i = 0; i < room; ++i)
    threads.push_back(std::async(std::launch::async, [&] {
      for (size_t taken = 0; (taken = next.fetch_add(stride)) < family.lengths().size();)
        try_length(gpu, family, family.lengths().size() - 1 - taken, prp, lucas_lehmer);
    }));
  for (auto& thread : threads) thread.get();
}

inline void try_sample_of_lengths(gpu::Gpu& gpu, const Family& family) {
  const size_t stride = gpu.limits().dialect == gpu::Dialect::opencl_nvidia ? 37 : 7;
  std::vector<std::future<void>> threads;
  for (size_t index = 4; family.lengths()[std::min(index, family.lengths().size() - 1)] <= 20 << 20; index += stride)
    threads.push_back(std::async(std::launch::async, [&gpu, &family, index] {
      const u32 length = family.lengths()[index], p = nearest_prime(family.largest_exponent(length), -1);
      const std::vector<Shape> shapes = family.shapes(length, gpu.limits(), gpu.info());
      const Shape& shape = shapes[index / 8 % shapes.size()];
      const double plus = expect_as_gmp(*build_transform(gpu, family, {p, true}, shape), {p, true}, 300);
      const auto arithmetic = build_transform(gpu, family, p, shape, Use::pm1);
      const double minus = expect_as_gmp(*arithmetic, p, 300);
      expect_pm1_steps_as_gmp(*arithmetic, p);
      fmt::print("{} words, {}: round-off {:.3f} modulo 2^p + 1, and {:.3f} modulo 2^p - 1\n", length, shape.name(),
                 plus, minus);
    }));
  for (auto& thread : threads) thread.get();
}

}  // namespace quern::bigmul
