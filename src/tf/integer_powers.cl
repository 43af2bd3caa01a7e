// 2^p mod q in integers, for GPUs and the host alike: Montgomery's squaring in LIMBS limbs of 30 bits, with
// R = 2^(30 LIMBS) at least 8q. A column's products fit 64 bits, so each costs one multiply-add and no carry.
//
// A Word has at least 32 bits, and a Wide 64. On the host both are vectors. The includer defines low_word(Wide),
// wide(Word), multiply_add(Word, Word, Wide), and multiply_low(Word, Word), of which only 32 bits count.

#define LIMB_BITS 30u
#define LIMB_MASK 0x3fffffffu
#define R_BITS (LIMB_BITS * LIMBS)

typedef struct {
  Word limb[LIMBS];
} Limbs;

// The candidates of a tile: first + row * step.
typedef struct {
  u32 first[LIMBS], step[2];
} LimbRows;

FUNCTION LimbRows limb_rows(u64 first_low, u64 first_high, u64 step) {
  LimbRows rows;
  UNROLL
  for (u32 i = 0; i < LIMBS; ++i) rows.first[i] = (u32)bits_from(first_low, first_high, LIMB_BITS * i) & LIMB_MASK;
  rows.step[0] = (u32)step & LIMB_MASK;
  rows.step[1] = (u32)(step >> LIMB_BITS);
  return rows;
}

FUNCTION Limbs limb_candidate(LimbRows rows, Word row) {
  Limbs q;
  Wide sum = 0u;
  UNROLL
  for (u32 i = 0; i < LIMBS; ++i) {
    sum = sum + wide(rows.first[i]);
    if (i < 2) sum = multiply_add(row, rows.step[i], sum);
    q.limb[i] = low_word(sum) & LIMB_MASK;
    sum = sum >> LIMB_BITS;
  }
  return q;
}

// 2^58 / d for d in (2^26, 2^27], from below, by Newton's method from a tangent. It errs by under 2^-24.9 of itself.
FUNCTION Word reciprocal(Word d) {
  const Word rest = (Word)(1u << 27) - d;
  Word y = (rest << 5u) - (rest << 2u) + 1923611000u;
  UNROLL
  for (u32 round = 0; round < 3; ++round) {
    const Wide error = (Wide)((u64)1 << 58) - multiply_add(d, y, 0u);
    y = y + low_word(multiply_add(y, low_word(error >> 26u), 0u) >> 32u);
  }
  return y;
}

// 2^power mod q, below 2q, by long division. q has `bits` bits, and `power` is at least that. The divisor is shifted
// to have R_BITS - 3, and each quotient of up to 23 bits is too small by less than 1.8.
FUNCTION Limbs power_by_division(Limbs q, u32 bits, u32 power) {
  const u32 shift = R_BITS - 3 - bits;
  Limbs x, complement;  // R - 1 less the shifted divisor
  UNROLL
  for (u32 i = 0; i < LIMBS; ++i) {
    const Word below = i == 0 ? (Word)0u : q.limb[i == 0 ? 0 : i - 1] >> (LIMB_BITS - shift);
    complement.limb[i] = ((q.limb[i] << shift | below) & LIMB_MASK) ^ LIMB_MASK;
    x.limb[i] = i == LIMBS - 1 ? 1u << 26 : 0u;
  }
  const Word inverse = reciprocal((complement.limb[LIMBS - 1] ^ LIMB_MASK) + 1u);
  UNROLL_CHAIN
  for (u32 done = bits - 1; done < power; done += 23) {
    const u32 digit_bits = power - done < 23 ? power - done : 23;
    const Word digit = low_word(multiply_add(x.limb[LIMBS - 1], inverse, 0u) >> 32u) >> (26 - digit_bits);
    Wide sum = wide(digit);
    UNROLL
    for (u32 i = 0; i < LIMBS - 1; ++i) {
      sum = multiply_add(digit, complement.limb[i], sum + (wide(x.limb[i]) << digit_bits));
      x.limb[i] = low_word(sum) & LIMB_MASK;
      sum = sum >> LIMB_BITS;
    }
    const Word top = low_word(sum) + (x.limb[LIMBS - 1] << digit_bits);
    x.limb[LIMBS - 1] = (top + multiply_low(digit, complement.limb[LIMBS - 1])) & LIMB_MASK;
  }
  UNROLL
  for (u32 i = 0; i < LIMBS; ++i) {
    const Word above = i == LIMBS - 1 ? (Word)0u : x.limb[i == LIMBS - 1 ? i : i + 1] << (LIMB_BITS - shift);
    x.limb[i] = (x.limb[i] >> shift | above) & LIMB_MASK;
  }
  return x;
}

// 2^doubling x^2 / R. For x below 2q that is below 8q^2 / R + q, and so below 2q again.
FUNCTION Limbs limb_square(Limbs x, u32 doubling, Limbs q, Word inverse) {
  Limbs m, square;
  Wide sum = 0u;
  UNROLL
  for (u32 column = 0; column < 2 * LIMBS - 1; ++column) {
    UNROLL
    for (u32 i = 0; i < LIMBS; ++i)
      if (2 * i <= column && column - i < LIMBS)
        sum = multiply_add(x.limb[i] << (doubling + (2 * i < column ? 1 : 0)), x.limb[column - i], sum);
    UNROLL
    for (u32 i = 0; i < LIMBS; ++i) {
      if (i == column) m.limb[i] = multiply_low(low_word(sum), inverse) & LIMB_MASK;
      if (i <= column && column - i < LIMBS) sum = multiply_add(m.limb[i], q.limb[column - i], sum);
    }
    if (column >= LIMBS) square.limb[column - LIMBS] = low_word(sum) & LIMB_MASK;
    sum = sum >> LIMB_BITS;
  }
  square.limb[LIMBS - 1] = low_word(sum);
  return square;
}

// The low 30 bits of 2^exponent mod q. The chain keeps 2^e R, and ends at e = exponent - R_BITS.
FUNCTION Word integer_residue(Limbs q, u32 bits, u32 exponent, u32 squarings) {
  // q^2 is 1 modulo 16, and each round doubles the bits of -1 / q.
  Word inverse = (Word)0u - q.limb[0];
  UNROLL
  for (u32 round = 0; round < 3; ++round) inverse = multiply_low(inverse, multiply_low(inverse, q.limb[0]) + 2u);

  const u32 last = exponent - R_BITS;
  Limbs x = power_by_division(q, bits, R_BITS + (last >> squarings));
  UNROLL_CHAIN
  for (u32 left = squarings; left > 0; --left) x = limb_square(x, last >> (left - 1) & 1, q, inverse);

  Word borrow = 0u;
  UNROLL
  for (u32 i = 0; i < LIMBS; ++i) borrow = (x.limb[i] - q.limb[i] - borrow) >> 31u & 1u;
  return (x.limb[0] - (q.limb[0] & (borrow - 1u))) & LIMB_MASK;
}
