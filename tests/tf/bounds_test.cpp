// The arithmetic: a proof of the FP64 form's bounds, and both forms against GMP at the edges of every level.
#include <cmath>
#include <random>

#include "device/cpu.h"
#include "support/harness.h"
#include "tf/host_powers.h"
#include "tf/witness.h"

namespace quern::test {
namespace {

// Bounds on the sizes in fp64_powers.cl, for every q from `least` to `most`. Each size is counted in the power of two
// that the value is a multiple of, with a scale of 2. Limits have a percent to spare, for the rounding in here.
struct Fp64Bounds {
  // Of the square of any x up to this size.
  double square(double x) {
    const double high = x / base + 1, top = 2 * high * high * (1 + unit), m1 = quotient(top);
    const double left = most / base / 2 + (error + unit) * top;  // of 2 high^2 - m1 q / B
    exact(left + m1);
    rounded(4 * high + m1 + 1);
    const double next = (left + 4 * high + 1) * base, m2 = quotient(next);
    exact(next / base);
    rounded(2 * base + m2 + 1);
    rounded(most / base / 2 + error * next + 2 * m2 + 3 * base + 1);
    return most / 2 + base * error * next + 3 * base * base;
  }

  // The last reduction leaves less than q, in limbs whose low bits can be read.
  void reduce(double x) {
    const double m = quotient(x / base * (1 + unit));
    holds &= (error + unit) * x < least / 4;
    rounded(most / base + m + 2);
    rounded((m + 1) * base);
  }

  double quotient(double x) { return rounded(x * base / least * (1 + error) + 0.5); }
  // A double holds the first exactly, and the second even with ROUNDER added or taken away.
  void exact(double size) { holds &= size < 0.99 * 0x1p53; }
  double rounded(double size) { return holds &= size < 0.99 * 0x1p51, size; }

  static constexpr double unit = 0x1p-53, error = 3 * unit;  // of one rounding, and of B / q
  double base, least, most;
  bool holds = true;
};

// It looks for a size that no squaring leaves, from the largest start on.
bool fp64_is_exact_at(u32 bits) {
  const double bottom = std::exp2(bits - 1);
  for (int part = 0; part < 16; ++part) {
    Fp64Bounds bounds{std::exp2((bits - 2) / 2), bottom * (1 + part / 16.0), bottom * (1 + (part + 1) / 16.0)};
    double size = bottom;
    while (bounds.holds && 1.01 * bounds.square(size) > size) size *= 1.01;
    bounds.reduce(size);
    if (!bounds.holds) return false;
  }
  return true;
}

TEST(TfArithmetic, Fp64IsProvedExactAtEachOfItsLevels) {
  for (u32 bits = 4; bits <= tf::max_fp64_bits; ++bits) EXPECT_TRUE(fp64_is_exact_at(bits)) << bits;
  EXPECT_FALSE(fp64_is_exact_at(tf::max_bits));
}

// Exponents of all ones double at every step, which makes the largest values.
void check_level_edges(tf::Form form, std::optional<codegen::Isa> isa, u32 bits, std::mt19937_64& random) {
  for (const u32 exponent : {~0u, 1u << 31, bits, bits + u32(random() % 200), u32(random()) | 128}) {
    const u64 step = 8 * (1 + random() % (u64(1) << (std::clamp(bits, 25u, 67u) - 25)));
    const u32 last = u32(at_most(((Big(1) << (bits - 1)) - 8) / step, 1 << 19));
    Words rows(2 * tf::host_lanes), residues(rows.size());
    for (u32& row : rows) row = u32(random() % (last + 1));
    std::tie(rows[0], rows[1]) = std::pair(0, last);
    for (const Big& first : {Big((Big(1) << (bits - 1)) + 1), Big((Big(1) << bits) - 1 - Big(step) * last)}) {
      tf::host_powers(form, bits, isa)({exponent, bits, first.get_ui(), Big(first >> 64).get_ui(), step}, rows,
                                       residues.data());
      for (size_t i = 0; i < rows.size(); ++i) {
        const Big q = first + Big(step) * rows[i];
        ASSERT_EQ(residues[i], tf::residue_of(exponent, q) % (1 << 30))
            << name_of(form) << ": 2^" << exponent << " mod " << q;
      }
    }
  }
}

TEST(TfArithmetic, TheHostMatchesGmpAtTheEdgesOfEachLevel) {
  using codegen::Isa;
  std::mt19937_64 random(22);
  for (const std::optional<Isa> isa : {std::optional<Isa>(), {Isa::avx2}, {Isa::avx512}})
    for (u32 bits = 4; bits <= tf::max_bits && (!isa || runs_here(*isa)); ++bits)
      for (const tf::Form form : {tf::Form::integer, tf::Form::fp64}) check_level_edges(form, isa, bits, random);
}

}  // namespace
}  // namespace quern::test
