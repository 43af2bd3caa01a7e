// The integer transform's pass over columns. As in columns.cl, a block has a run of four words in each row.

// A word's weight is 2^(shortfall / WORDS). In each field that is a whole power of two.
typedef struct {
  u32 shortfall, bits_61, bits_31;
  u32 plane;
} Weight;

FUNCTION u32 less_if_at_least(u32 x, u32 modulus) { return min(x, x - modulus); }

FUNCTION u32 sum_less(u32 a, u32 b, bool less_one, u32 modulus) {
  const u32 sum = less_if_at_least(a + b, modulus) - less_one;
  return min(sum, sum + modulus);
}

// The table has the weights of the rows' first words, and then those of the tiles' first words in row 0.
FUNCTION Weight first_weight(GLOBAL const uint4* weights, u32 tile_index, u32 row) {
  const uint4 a = weights[row], b = weights[ROWS + tile_index];
  const bool wraps = a.x + b.x >= WORDS;
  const Weight weight = {less_if_at_least(a.x + b.x, WORDS), sum_less(a.y, b.y, wraps, 61),
                         sum_less(a.z, b.z, wraps, 31), less_if_at_least(a.w + b.w, PLANES)};
  return weight;
}

FUNCTION bool is_big(Weight weight) { return weight.shortfall < EXPONENT % WORDS; }

FUNCTION void weigh_run(Weight* run, GLOBAL const uint4* weights, u32 tile_index, u32 row) {
  run[0] = first_weight(weights, tile_index, row);
  UNROLL
  for (u32 k = 1; k < 4; ++k) {
    const Weight last = run[k - 1];
    run[k].shortfall = last.shortfall - EXPONENT % WORDS + (is_big(last) ? WORDS : 0);
    run[k].bits_61 = less_if_at_least(last.bits_61 + WEIGHT_STEP_61 + is_big(last), 61);
    run[k].bits_31 = less_if_at_least(last.bits_31 + WEIGHT_STEP_31 + is_big(last), 31);
    run[k].plane = k == 2 ? less_if_at_least(last.plane + 1, PLANES) : last.plane;
  }
}

// Modulo 2^p + 1, each plane is negacyclic too: a point changes its sign whenever its index passes a plane's size.
FUNCTION bool changes_sign(u32 row) { return IS_PLUS && row / HEIGHT % 2 != 0; }

// Narrow to narrow. Modulo M31 the 31 bits turn, and the bit below them stays zero.
FUNCTION u64 unweighted_61(u64 x, Weight weight) { return (x << (61 - weight.bits_61) & M61) + (x >> weight.bits_61); }
FUNCTION u32 unweighted_31(u32 x, Weight weight) {
  return x << (31 - weight.bits_31) | (x >> weight.bits_31 & ~1u);
}

FUNCTION u64 weighted_61(i64 digit, Weight weight) {
  const u64 x = (digit + (digit >> 63)) & M61;
  return (x << weight.bits_61 & M61) | x >> (61 - weight.bits_61);
}
FUNCTION u32 weighted_31(i64 digit, Weight weight) {
  const u64 positive = digit + ((u64)M31 << 29);
  const u32 x = add_31(2 * (u32)positive, (u32)(positive >> 30) & ~1u);
  return x << weight.bits_31 | (x >> (31 - weight.bits_31) & ~1u);
}

FUNCTION void write_digits(IN_SHARED Cell* tile, u32 row, u32 column, const Weight* run, i64 even, i64 odd) {
  const Weight a = run[2 * column], b = run[2 * column + 1];
  if (changes_sign(row)) even = -even, odd = -odd;
  *point_at_61(tile, a.plane, column, row) = POINT_61(weighted_61(even, a), weighted_61(odd, b));
  *point_at_31(tile, a.plane, column, row) = POINT_31(weighted_31(even, a), weighted_31(odd, b));
}

#if CARRIES
FUNCTION i64 low_digit(i64 x, u32 bits) {
  if (SMALL_BITS > 32) return join_words(low_bits((i32)(x >> 32), bits - 32), (i32)x);
  return (i64)((u64)x << (64 - bits)) >> (64 - bits);
}

// What is left above the low digit.
FUNCTION i64 high_part(i64 x, u32 bits) {
  if (SMALL_BITS > 32) return ((i32)(x >> 32) >> (bits - 32)) + (low_digit(x, bits) < 0);
  return (x >> bits) + (low_digit(x, bits) < 0);
}

#if IS_NVIDIA
FUNCTION i64 wide_product(i32 a, i32 b) {
  i64 product;
  asm("mul.wide.s32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
  return product;
}
#else
FUNCTION i64 wide_product(i32 a, i32 b) { return (i64)a * b; }
#endif

// The Chinese remainder theorem gives the word as r + k M61, with k = 2 (r - r31) modulo M31, and the pass over rows
// has made `in_31` that -2 r31. The true k is near zero, so one near 2^30 tells of overflow.
FUNCTION i64 carry_word(u64 in_61, u32 in_31, Weight weight, bool is_negated, i64* carry, u32* worst) {
  const u64 r = unweighted_61(in_61, weight);
  const u32 sum = add_31(add_31(unweighted_31(in_31, weight), 2 * (u32)r), (u32)(r >> 30) & ~1u);
  const i32 folded = low_bits((sum & M31) + (sum >> 31), 31), k = folded + (folded < 0);
  *worst = max(*worst, (u32)abs(k));
  const i32 factor = (TASK == TRIPLE ? 3 : 1) * (is_negated ? -1 : 1);
  const u32 bits = SMALL_BITS + is_big(weight);
  const i64 low = (i64)((r - k) * factor + *carry);
  *carry = high_part(low, bits) + (SMALL_BITS > 32 ? wide_product(k, factor * (1 << (61 - bits)))
                                                   : (i64)((u64)((i64)k * factor) << (61 - bits)));
  return low_digit(low, bits);
}

// Leaves the first two digits, which still lack the carry from the tile before.
FUNCTION i64 carry_run(i64* digits, IN_SHARED Cell* tile, u32 row, const Weight* run, u32* worst) {
  i64 carry = 0;
  UNROLL
  for (u32 k = 0; k < 4; k += 2) {
    const Point_61 in_61 = *point_at_61(tile, run[k].plane, k / 2, row);
    const Point_31 in_31 = *point_at_31(tile, run[k].plane, k / 2, row);
    digits[k] = carry_word(in_61.x, in_31.x, run[k], changes_sign(row), &carry, worst);
    digits[k + 1] = carry_word(in_61.y, in_31.y, run[k + 1], changes_sign(row), &carry, worst);
  }
  return (i64)((u64)carry << 3) >> 3;  // so that no fault can make it look like an empty mailbox
}

#define ROUNDS ((ROWS + BLOCK_THREADS - 1) / BLOCK_THREADS)

// `word` gets `addend`.
FUNCTION u32 carry_tile(IN_SHARED Cell* tile, GLOBAL const uint4* weights, GLOBAL Carry* boxes, u32 ticket, u32 word,
                        i64 addend) {
  const u32 tile_index = ticket == TILES ? 0 : ticket;
  const bool is_last = ticket + 1 == TILES;  // which carries into the next row of the first
  const bool adds = addend != 0 && word / 4 % TILES == tile_index;
  u32 worst = 0;
  i64 digits[ROUNDS][4];
  Weight runs[ROUNDS][4];
  FOR_EACH_ITEM(row, ROWS) {
    i64* run_digits = digits[first / BLOCK_THREADS];
    Weight* run = runs[first / BLOCK_THREADS];
    weigh_run(run, weights, tile_index, row);
    const i64 carry = carry_run(run_digits, tile, row, run, &worst);
    const bool wraps = is_last && row + 1 == ROWS;
    POST(boxes + (wraps ? TILES * ROWS : (ticket + 1) * ROWS + row + is_last), IS_PLUS && wraps ? -carry : carry);
    if (adds && row == word / (4 * TILES)) {
      UNROLL
      for (u32 k = 0; k < 4; ++k) run_digits[k] += k == word % 4 ? addend : 0;
    }
    write_digits(tile, row, 1, run, run_digits[2], run_digits[3]);
  }
  if (ticket == 0) return worst;

  Carry carries[ROUNDS];
  GLOBAL Carry* own = boxes + ticket * ROWS;
  for (bool waits = true; waits;) {
    waits = false;
    FOR_EACH_ITEM(row, ROWS) waits |= (carries[first / BLOCK_THREADS] = PEEK(own + row)) == EMPTY;
  }
  FOR_EACH_ITEM(row, ROWS) {
    POST(own + row, EMPTY);
    const u32 round = first / BLOCK_THREADS, bits = SMALL_BITS + is_big(runs[round][0]);
    const i64 sum = digits[round][0] + carries[round];
    write_digits(tile, row, 0, runs[round], low_digit(sum, bits), digits[round][1] + high_part(sum, bits));
  }
  return worst;
}
#endif

KERNEL quern(Arguments arguments, GLOBAL Cell* data, GLOBAL i64* words, GLOBAL Cell* roots, GLOBAL const uint4* weights,
             GLOBAL Carry* boxes, GLOBAL Counters* counters) {
  DECLARE_TILE;
#if CARRIES
  const u32 ticket = draw_ticket((IN_SHARED u32*)(tile + TILE_SIZE - 1), counters);
  const u32 tile_index = ticket == TILES ? 0 : ticket;
  AWAIT_KERNEL_AHEAD;
  from_memory(tile, data, roots, tile_index);
  guard_first_tile(boxes, ticket);
  const u32 worst_so_far = counters->worst_error;
  u32 word = 0;
  i64 addend = 0;
  if (TASK == CARRY && arguments.addend != 0) {
    const u32 shift = pass_on_shift(arguments, counters, ticket);
    word = word_of_bit(shift);
    addend = arguments.addend * ((i64)1 << (shift - start_of_word(word)));
  }
  const u32 worst = carry_tile(tile, weights, boxes, ticket, word, addend);
  if (worst > worst_so_far) ATOMIC_MAX(&counters->worst_error, worst);
  if (AHEAD != 0 && ticket + AHEAD < TILES) look_ahead_61(data, ticket + AHEAD), look_ahead_31(data, ticket + AHEAD);
  to_memory(tile, data, roots, tile_index, ticket != 0);
#else
  AWAIT_KERNEL_AHEAD;
  if (TASK == READ) from_memory(tile, data, roots, BLOCK);
  FOR_EACH_ITEM(row, ROWS) {
    Weight run[4];
    weigh_run(run, weights, BLOCK, row);
    GLOBAL i64* digits = words + (row * (4 * TILES) + 4 * BLOCK);
    UNROLL
    for (u32 k = 0; k < 4; ++k) {
      if (TASK == LOAD && k % 2 == 0) write_digits(tile, row, k / 2, run, digits[k], digits[k + 1]);
      if (TASK == LOAD) continue;
      const Point_61 point = *point_at_61(tile, run[k].plane, k / 2, row);
      const u64 digit = narrow_61(unweighted_61(times_61(k % 2 == 0 ? point.x : point.y, INVERSE_OF_ROWS), run[k]));
      digits[k] = (i64)(digit > M61 / 2 ? digit - M61 : digit) * (changes_sign(row) ? -1 : 1);
    }
  }
#if TASK == LOAD
  to_memory(tile, data, roots, BLOCK, true);
  empty_mailboxes(boxes, counters);
#endif
#endif
}
