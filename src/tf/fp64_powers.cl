// 2^p mod q in doubles, for GPUs and the host alike: 27 operations a squaring, all exact but the two quotients.
// A number is the sum of two signed limbs. The high one is a multiple of B, a power of two whose square is at most q / 2.
// tests/tf/bounds_test.cpp proves, for each level, that no step leaves the range in which it is exact.
//
// On the host a Real is a vector. The includer defines fma, and low_bits and sign_bit of a Real's encoding as a Word.

// A sum with this times a power of two is rounded to a multiple of that power, which the low bits of its encoding count.
#define ROUNDER 6755399441055744.0

typedef struct {
  Real high, low;
} Pair;

typedef struct {
  u32 split;
  double base;  // B, which is 2^split
} Radix;

// The candidates of a tile: first + row * step. The low limb of the first is at most B / 2 in size.
typedef struct {
  double first_high, first_low, step_high, step_low;
} PairRows;

FUNCTION Radix radix_for(u32 bits) {
  Radix radix;
  radix.split = (bits - 2) / 2;
  radix.base = (double)((u64)1 << radix.split);
  return radix;
}

FUNCTION PairRows pair_rows(u64 first_low, u64 first_high, u64 step, Radix radix) {
  const u64 mask = ((u64)1 << radix.split) - 1;
  const double carry = (first_low & mask) > mask / 2 ? radix.base : 0;
  PairRows rows;
  rows.first_high = (double)bits_from(first_low, first_high, radix.split) * radix.base + carry;
  rows.first_low = (double)(first_low & mask) - carry;
  rows.step_high = (double)(step & ~mask);
  rows.step_low = (double)(step & mask);
  return rows;
}

// The multiple of `unit` that is nearest to x y.
FUNCTION Real rounded_product(Real x, Real y, double unit) { return fma(x, y, ROUNDER * unit) - ROUNDER * unit; }

// Its low limb is at most B in size.
FUNCTION Pair pair_candidate(PairRows rows, Real row, Radix radix) {
  const Real carry = rounded_product(row, rows.step_low, radix.base);
  Pair q;
  q.high = fma(row, rows.step_high, rows.first_high) + carry;
  q.low = fma(row, rows.step_low, -carry) + rows.first_low;
  return q;
}

// x y - m z, as a multiple of `unit` and a rest of at most that. The first has ROUNDER units too many, and the second
// `debt` too little.
FUNCTION Pair difference(Real x, Real y, Real m, Real z, double unit, double debt) {
  const Real first = fma(x, y, ROUNDER * unit);
  Pair parts;
  parts.high = fma(-m, z, first);
  parts.low = fma(x, y, (Real)(ROUNDER * unit - debt) - first) + fma(-m, z, first - parts.high);
  return parts;
}

// scale x^2, less multiples of q B and of q. The middle is kept at 1 / (2 scale) of its size, since the last step can
// multiply for nothing, and its debt cancels what the bottom has too much.
FUNCTION Pair pair_square(Pair x, double scale, Pair q, Real inverse, double base) {
  const double half_step = 0.5 / scale, middle_unit = base * base * half_step;
  const Real top = x.high * x.high, m1 = rounded_product(top, inverse, base / scale);
  const Real rest = fma(-m1, q.high, top) + fma(x.high, x.high, -top);
  const Pair middle = difference(x.high, x.low, m1, q.low * 0.5, middle_unit, ROUNDER * base * half_step);
  const Real next = fma(rest, 0.5, middle.high - ROUNDER * middle_unit), m2 = rounded_product(next, inverse, half_step);
  Pair square = difference(x.low, x.low * scale, m2, q.low * (2 * scale), base, 0);
  square.high = fma(fma(-m2, q.high, next) + middle.low, 2 * scale, square.high);
  return square;
}

FUNCTION Word low_bits_of(Pair x, Radix radix) {
  const Word low = low_bits(x.low + ROUNDER);
  return radix.split < 30 ? low + (low_bits(x.high + ROUNDER * radix.base) << (radix.split & 31)) : low;
}

// The low 30 bits of 2^exponent mod q. The chain starts from a power of two that is below q.
FUNCTION Word fp64_residue(Pair q, Radix radix, u32 exponent, u32 squarings) {
  const Real inverse = (Real)1.0 / (q.high + q.low);
  const u32 start = exponent >> squarings;
  Pair x;
  x.high = start < radix.split ? 0.0 : (double)((u64)1 << (start - radix.split)) * radix.base;
  x.low = start < radix.split ? (double)((u64)1 << start) : 0.0;
  UNROLL_CHAIN
  for (u32 left = squarings; left > 0; --left) {
    if ((exponent >> (left - 1) & 1) != 0)
      x = pair_square(x, 2, q, inverse, radix.base);
    else
      x = pair_square(x, 1, q, inverse, radix.base);
  }

  const Real m = rounded_product(x.high + x.low, inverse, 1);
  x.high = fma(-m, q.high, x.high);
  x.low = fma(-m, q.low, x.low);
  const Word if_negative = (Word)0u - sign_bit(x.high + x.low);
  return (low_bits_of(x, radix) + (low_bits_of(q, radix) & if_negative)) & 0x3fffffffu;
}
