// The pass over columns: back to words, carries, and forward again. A block has two columns, and so a run of four
// words in each row. Its first half alone reads a residue, and its second half loads one.

// Word j has the weight 2^f, where f is the fraction by which j p / words falls short of an integer. Fractions are
// 32-bit fixed point, a little too high but by far less than 1 / words, so that their comparisons are exact.
FUNCTION u32 fraction_of(u32 count, u64 step) { return (u32)(count * step >> 32) + 1; }

typedef struct {
  u32 bits;
  double weight, inverse;
} Digit;

FUNCTION double with_exponent(double x, i32 exponent) {
  return FROM_WORDS((HIGH_WORD(x) & 0xfffff) | (1023 + exponent) << 20, LOW_WORD(x));
}

// A word's weight is the product of two: that of its butterfly of the first stage, and that of its place among the
// tile's words in butterfly 0. Each comes with its inverse. Products may be off by a factor of 2, but weights are from
// 1 to 2 and inverses from 1/2 to 1.
#define TILE_WEIGHTS (4 * RADIX0)

typedef struct {
  Complex weights;
  u32 fraction;
} Butterfly;

FUNCTION Butterfly butterfly_at(GLOBAL const Complex* weights, u32 tile_index, u32 index) {
  const Butterfly butterfly = {weights[index % SPAN(0)],
                               fraction_of(index, ROW_STEP) + fraction_of(4 * tile_index, WORD_STEP)};
  return butterfly;
}

FUNCTION Digit digit_at(IN_SHARED const Complex* tile, Butterfly butterfly, u32 point, u32 word) {
  const Complex a = butterfly.weights, b = EXTRAS(tile)[4 * point + word];
  const bool is_big =
      butterfly.fraction + (fraction_of(point * SPAN(0), ROW_STEP) + fraction_of(word, WORD_STEP)) < BIG_BELOW;
  const Digit digit = {SMALL_BITS + is_big, with_exponent(a.x * b.x, 0), with_exponent(a.y * b.y, -1)};
  return digit;
}

// Adding it leaves a number's nearest integer in the low bits.
#define ROUNDER 6755399441055744.0

// `worst` is the high word of a double, which orders as the double does and puts NaN on top.
FUNCTION i64 round_product(double x, double y, u32* worst) {
  const double sum = fma(x, y, ROUNDER);
  *worst = max(*worst, (u32)HIGH_WORD(fma(x, y, ROUNDER - sum)) & 0x7fffffff);
  return join_words(HIGH_WORD(sum) - 0x43380000, LOW_WORD(sum)) * (TASK == TRIPLE ? 3 : 1);
}

// The first stage has no twiddles but those of the half frequency.
FUNCTION void first_stage(Complex* v, bool inverse) {
  const double turns[] = {FIRST_ROOTS};
  if (inverse) inverse_dft(v, RADIX0);
  UNROLL
  for (u32 i = 1; i < RADIX0; ++i) {
    const Complex turn = COMPLEX(turns[2 * i], inverse ? -turns[2 * i + 1] : turns[2 * i + 1]);
    if (IS_PLUS) v[i] = 2 * i != RADIX0 ? mul(v[i], turn) : COMPLEX(-turn.y * v[i].y, turn.y * v[i].x);
  }
  if (!inverse) dft(v, RADIX0);
}

FUNCTION void reverse_if(bool wanted, Complex* v) {
  UNROLL
  for (u32 i = 0; i < RADIX(LAST) / 2; ++i) {
    const Complex low = v[i], high = v[RADIX(LAST) - 1 - i];
    v[i] = wanted ? high : low;
    v[RADIX(LAST) - 1 - i] = wanted ? low : high;
  }
}

FUNCTION void enter(IN_SHARED Complex* tile, GLOBAL Complex* data, GLOBAL const Complex* roots, u32 tile_index) {
  FOR_EACH_ITEM(item, 2 * BUTTERFLIES(LAST)) {
    Complex v[MOST_RADIX], w[MOST_RADIX];
    look_up_twiddles(w, roots, LAST, butterfly_of(item));
    UNROLL
    for (u32 i = 0; i < RADIX(LAST); ++i) v[i] = fetch(data + place_of_item(tile_index, item) + i * COLUMN_STRIDE);
    complete_twiddles(w, tile, LAST);
    reverse_if(side_of(item), v);
    inverse_butterfly(v, w, LAST);
    write_tile(v, tile, LAST, item % 2, butterfly_of(item));
  }
}

FUNCTION void leave(IN_SHARED Complex* tile, GLOBAL Complex* data, GLOBAL const Complex* roots, u32 tile_index,
                    bool stores) {
  Complex v[MOST_RADIX], w[MOST_RADIX];
  look_up_twiddles(w, roots, LAST, butterfly_of(THREAD));
  BARRIER;
  FOR_EACH_ITEM(item, 2 * BUTTERFLIES(LAST))
    if (stores) {
      if (first != 0) look_up_twiddles(w, roots, LAST, butterfly_of(item));
      complete_twiddles(w, tile, LAST);
      read_tile(v, tile, LAST, item % 2, butterfly_of(item));
      forward_butterfly(v, w, LAST);
      reverse_if(side_of(item), v);
      UNROLL
      for (u32 i = 0; i < RADIX(LAST); ++i) put(data + place_of_item(tile_index, item) + i * COLUMN_STRIDE, v[i]);
    }
}

#if CARRIES
// As in the pass over rows. In bulk, the tiles of a group each ask for one part of it.
FUNCTION void ask_for_tile(GLOBAL const Complex* data, u32 tile_index) {
  if (AHEAD == 0 || tile_index >= TILES) return;
#if STEERS_CACHE
  if (THREAD == 0)
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(data + tile_index * 2 * HEIGHT), "r"(32 * HEIGHT));
#else
  data += place_of_column(2 * tile_index);
  FOR_EACH_ITEM(item, HEIGHT / 2) ask_early_for(data + item * (4 * GROUP));
#endif
}

// Rounds one column of a butterfly.
FUNCTION void round_column(i64 (*sums)[4], IN_SHARED Complex* tile, Butterfly butterfly, u32 item, u32 line,
                           u32* worst) {
  Complex v[RADIX0];
  read_tile(v, tile, 0, line, item);
  first_stage(v, true);
  UNROLL
  for (u32 i = 0; i < RADIX0; ++i) {
    sums[i][2 * line] = round_product(v[i].x, digit_at(tile, butterfly, i, 2 * line).inverse, worst);
    sums[i][2 * line + 1] = round_product(v[i].y, digit_at(tile, butterfly, i, 2 * line + 1).inverse, worst);
  }
}

FUNCTION void carry_butterfly(IN_SHARED Complex* tile, Butterfly butterfly, GLOBAL Carry* boxes, u32 ticket, u32 item,
                              u32* worst) {
  // The last tile carries into the next row of the first.
  const bool is_last = ticket + 1 == TILES;
  GLOBAL Carry* next = boxes + ((ticket + 1) * HEIGHT + item + is_last);
  i64 sums[RADIX0][4];
  // The last two words decide the carry all but exactly. It is posted at once, and the last word keeps the difference.
  round_column(sums, tile, butterfly, item, 1, worst);
  UNROLL
  for (u32 i = 0; i < RADIX0; ++i) {
    const u32 row = item + i * SPAN(0), bits = digit_at(tile, butterfly, i, 3).bits;
    const i64 last = sums[i][3] + (Carry)(sums[i][2] >> digit_at(tile, butterfly, i, 2).bits);
    const Carry carry = max((Carry)(last >> bits) + (low_bits((i32)last, bits) < 0), EMPTY + 1);
    sums[i][3] -= (u32)carry << bits;
    const bool wraps = i == RADIX0 - 1 && is_last && row + 1 == HEIGHT;
    POST(wraps ? boxes + TILES * HEIGHT : next + i * SPAN(0), IS_PLUS && wraps ? -carry : carry);
  }
  round_column(sums, tile, butterfly, item, 0, worst);
  if (ticket == 0) return;

  Carry carries[RADIX0];
  take(carries, boxes + (ticket * HEIGHT + item), RADIX0, SPAN(0));
  UNROLL
  for (u32 line = 0; line < 2; ++line) {
    Complex v[RADIX0];
    UNROLL
    for (u32 i = 0; i < RADIX0; ++i) {
      double weighted[2];
      UNROLL
      for (u32 k = 2 * line; k < 2 * line + 2; ++k) {
        const Digit digit = digit_at(tile, butterfly, i, k);
        const i64 sum = sums[i][k] + carries[i];
        const i32 value = k == 3 ? (i32)sum : low_bits((i32)sum, digit.bits);
        carries[i] = (Carry)(sum >> digit.bits) + (value < 0);
        weighted[k % 2] = value * digit.weight;
      }
      v[i] = COMPLEX(weighted[0], weighted[1]);
    }
    first_stage(v, false);
    write_tile(v, tile, 0, line, item);
  }
}

// The transform is linear, so the thread that has carried the word adds to what it has just written.
FUNCTION void add_shifted(IN_SHARED Complex* tile, GLOBAL const Complex* weights, u32 tile_index, i32 addend,
                          u32 shift) {
  const u32 word = word_of_bit(shift), row = word / (4 * TILES), item = row % SPAN(0);
  if (word / 4 % TILES != tile_index || item % BLOCK_THREADS != THREAD) return;
  const double weight = digit_at(tile, butterfly_at(weights, tile_index, item), row / SPAN(0), word % 4).weight;
  const double weighted = addend * (1 << (shift - start_of_word(word))) * weight;
  Complex v[RADIX0], before[RADIX0];
  UNROLL
  for (u32 i = 0; i < RADIX0; ++i)
    v[i] = i != row / SPAN(0) ? COMPLEX(0, 0) : word % 2 == 0 ? COMPLEX(weighted, 0) : COMPLEX(0, weighted);
  first_stage(v, false);
  read_tile(before, tile, 0, word / 2 % 2, item);
  UNROLL
  for (u32 i = 0; i < RADIX0; ++i) v[i] = add(v[i], before[i]);
  write_tile(v, tile, 0, word / 2 % 2, item);
}
#endif

KERNEL quern(Arguments arguments, GLOBAL Complex* data, GLOBAL i32* words, GLOBAL const Complex* roots,
             GLOBAL const Complex* weights, GLOBAL Carry* boxes, GLOBAL Counters* counters) {
  DECLARE_TILE;
#if CARRIES
  const u32 ticket = draw_ticket((IN_SHARED u32*)(EXTRAS(tile) + TILE_WEIGHTS), counters);
#else
  const u32 ticket = BLOCK;
#endif
  const u32 tile_index = ticket == TILES ? 0 : ticket;
  const Complex weight = weights[SPAN(0) + tile_index * TILE_WEIGHTS + THREAD % TILE_WEIGHTS];
#if CARRIES && STARTS_EARLY
  if (ticket < AHEAD) ask_for_tile(data, ticket);
#endif
  AWAIT_KERNEL_AHEAD;
  if (TASK != LOAD) enter(tile, data, roots, tile_index);
  FOR_EACH_ITEM(item, TILE_WEIGHTS)
    EXTRAS(tile)[item] = item == THREAD ? weight : weights[SPAN(0) + tile_index * TILE_WEIGHTS + item];
#if CARRIES
  inner_stages(tile, roots, true);
  const u32 worst_so_far = counters->worst_error;
  Butterfly butterfly = butterfly_at(weights, tile_index, THREAD);
  BARRIER;
  guard_first_tile(boxes, ticket);
  u32 worst = 0;
  FOR_EACH_ITEM(item, BUTTERFLIES(0)) {
    if (first != 0) butterfly = butterfly_at(weights, tile_index, item);
    carry_butterfly(tile, butterfly, boxes, ticket, item, &worst);
  }
  if (TASK == CARRY && arguments.addend != 0)
    add_shifted(tile, weights, tile_index, arguments.addend, pass_on_shift(arguments, counters, ticket));
  if (worst > worst_so_far) ATOMIC_MAX(&counters->worst_error, worst);
  ask_for_tile(data, ticket + AHEAD);
  inner_stages(tile, roots, false);
  leave(tile, data, roots, tile_index, ticket != 0);
#else
#if TASK == READ
  inner_stages(tile, roots, true);
#endif
  BARRIER;
  FOR_EACH_ITEM(item, 2 * BUTTERFLIES(0)) {
    const Butterfly butterfly = butterfly_at(weights, tile_index, item / 2);
    Complex v[RADIX0];
    if (TASK == READ) read_tile(v, tile, 0, item % 2, item / 2), first_stage(v, true);
    UNROLL
    for (u32 i = 0; i < RADIX0; ++i) {
      const Digit even = digit_at(tile, butterfly, i, item % 2 * 2),
                  odd = digit_at(tile, butterfly, i, item % 2 * 2 + 1);
      GLOBAL i32* pair = words + ((item / 2 + i * SPAN(0)) * (4 * TILES) + 4 * BLOCK + item % 2 * 2);
      if (TASK == LOAD) v[i] = COMPLEX(pair[0] * even.weight, pair[1] * odd.weight);
      if (TASK == READ) pair[0] = LOW_WORD(fma(v[i].x * (1.0 / HEIGHT), even.inverse, ROUNDER));
      if (TASK == READ) pair[1] = LOW_WORD(fma(v[i].y * (1.0 / HEIGHT), odd.inverse, ROUNDER));
    }
    if (TASK == LOAD) first_stage(v, false), write_tile(v, tile, 0, item % 2, item / 2);
  }
#if TASK == LOAD
  inner_stages(tile, roots, false);
  leave(tile, data, roots, BLOCK, true);
  empty_mailboxes(boxes, counters);
#endif
#endif
}
