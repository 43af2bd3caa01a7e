// The pass over columns: back to words, carries, and forward again. A block has two columns, and so a run of four
// words in each row. Its first half alone reads a residue, and its second half loads one.

#define TILES (WIDTH * DEPTH / 2)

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

// `weights` has a weight and its inverse for each row, and then for each word of a row. A product of two may be off
// by a factor of 2, but weights are from 1 to 2 and inverses from 1/2 to 1.
FUNCTION Digit digit_at(GLOBAL const Complex* weights, u32 row, u32 word) {
  const Complex a = weights[row], b = weights[HEIGHT + word];
  const bool is_big = fraction_of(row, ROW_STEP) + fraction_of(word, WORD_STEP) < BIG_BELOW;
  const Digit digit = {SMALL_BITS + is_big, with_exponent(a.x * b.x, 0), with_exponent(a.y * b.y, -1)};
  return digit;
}

// NVIDIA's compiler does not find the single instructions for these.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700 && __CUDACC_VER_MAJOR__ >= 12
FUNCTION i64 join_words(i32 high, i32 low) {
  i64 joined;
  asm("mov.b64 %0, {%1, %2};" : "=l"(joined) : "r"(low), "r"(high));
  return joined;
}
FUNCTION i32 low_bits(i32 x, u32 bits) {
  asm("szext.clamp.s32 %0, %0, %1;" : "+r"(x) : "r"(bits));
  return x;
}
#else
FUNCTION i64 join_words(i32 high, i32 low) { return (i64)((u64)(u32)high << 32 | (u32)low); }
FUNCTION i32 low_bits(i32 x, u32 bits) { return (i32)((u32)x << (32 - bits)) >> (32 - bits); }
#endif

// Adding it leaves a number's nearest integer in the low bits.
#define ROUNDER 6755399441055744.0

// `worst` is the high word of a double, which orders as the double does and puts NaN on top.
FUNCTION i64 round_product(double x, double y, u32* worst) {
  const double sum = fma(x, y, ROUNDER);
  *worst = max(*worst, (u32)HIGH_WORD(fma(x, y, ROUNDER - sum)) & 0x7fffffff);
  return join_words(HIGH_WORD(sum) - 0x43380000, LOW_WORD(sum));
}

// Where point i of a butterfly of the last stage is stored. The cases are apart so that offsets are constants.
FUNCTION GLOBAL Complex* point_at(GLOBAL Complex* data, u32 tile_index, u32 item, u32 i) {
  const u32 first = place_of_column(2 * tile_index) + item % 2, known = item / 2, rest = i * KNOWN(LAST);
  if (rest + KNOWN(LAST) <= HEIGHT / 2) return data + (first + known * (4 * GROUP)) + rest * (4 * GROUP);
  if (rest > HEIGHT / 2) return data + (first + (KNOWN(LAST) - known) * (4 * GROUP) + 2) + (HEIGHT - KNOWN(LAST) - rest) * (4 * GROUP);
  return data + (first + place_of_row(known + rest));
}

FUNCTION void enter(IN_SHARED Complex* tile, GLOBAL Complex* data, GLOBAL const Complex* roots, u32 tile_index) {
  FOR_EACH_ITEM(item, 2 * BUTTERFLIES(LAST)) {
    Complex v[MOST_RADIX], w[MOST_RADIX];
    UNROLL for (u32 i = 0; i < RADIX(LAST); ++i) v[i] = fetch(point_at(data, tile_index, item, i));
    find_twiddles(w, roots, tile, LAST, item / 2);
    inverse_butterfly(v, w, LAST);
    write_tile(v, tile, LAST, item % 2, item / 2);
  }
}

FUNCTION void leave(IN_SHARED Complex* tile, GLOBAL Complex* data, GLOBAL const Complex* roots, u32 tile_index) {
  FOR_EACH_ITEM(item, 2 * BUTTERFLIES(LAST)) {
    Complex v[MOST_RADIX], w[MOST_RADIX];
    find_twiddles(w, roots, tile, LAST, item / 2);
    read_tile(v, tile, LAST, item % 2, item / 2);
    forward_butterfly(v, w, LAST);
    UNROLL for (u32 i = 0; i < RADIX(LAST); ++i) put(point_at(data, tile_index, item, i), v[i]);
  }
}

// Carries go from block to block through mailboxes, one for each tile and row. A carry is its own flag, so no fence
// is needed; and whoever takes it empties the box.
#define EMPTY ((Carry)((u64)1 << (8 * sizeof(Carry) - 1)))
#if IS_NVIDIA
#define POST(box, carry) (*(volatile GLOBAL Carry*)(box) = (carry))
#define PEEK(box) (*(volatile GLOBAL Carry*)(box))
#else
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define POST atom_xchg
#define PEEK(box) atom_add(box, (Carry)0)
#endif

FUNCTION void take(Carry* carries, GLOBAL Carry* boxes, u32 count, u32 stride) {
  for (bool waits = true; waits;) {
    waits = false;
    UNROLL for (u32 i = 0; i < count; ++i) waits |= (carries[i] = PEEK(boxes + i * stride)) == EMPTY;
    if (NO_WAIT) break;
  }
  UNROLL for (u32 i = 0; i < count; ++i) boxes[i * stride] = EMPTY;
}

typedef struct {
  u32 worst_error, next_ticket;
} Counters;

#if TASK == CARRY
// A block waits only for the one with the ticket before its own, which is therefore running, whatever the order in
// which blocks are started. The first tile needs the last one's carries, so it is done twice: ticket 0 only posts its
// carries, and ticket TILES finishes it.
FUNCTION u32 draw_ticket(IN_SHARED Complex* tile, GLOBAL Counters* counters) {
  IN_SHARED u32* drawn = (IN_SHARED u32*)TWISTS(tile);
  if (NO_TICKET) return BLOCK;
  if (THREAD == 0) {
    *drawn = ATOMIC_ADD(&counters->next_ticket, 1u);
    if (*drawn == TILES) counters->next_ticket = 0;
  }
  BARRIER;
  return *drawn;
}

FUNCTION void look_ahead(GLOBAL const Complex* data, u32 ticket) {
  if (AHEAD != 0 && ticket + AHEAD < TILES)
    FOR_EACH_ITEM(item, HEIGHT / 2) ask_early_for(data + place_of_column(2 * (ticket + AHEAD)) + item * (4 * GROUP));
}

// Rounds one column of a butterfly.
FUNCTION void round_column(i64 (*sums)[4], IN_SHARED Complex* tile, GLOBAL const Complex* weights, u32 word, u32 item,
                           u32 line, u32* worst) {
  Complex v[RADIX0];
  read_tile(v, tile, 0, line, item);
  inverse_dft(v, RADIX0);
  UNROLL for (u32 i = 0; i < RADIX0; ++i) UNROLL for (u32 k = 2 * line; k < 2 * line + 2; ++k)
    sums[i][k] = round_product(k % 2 == 0 ? v[i].x : v[i].y, digit_at(weights, item + i * SPAN(0), word + k).inverse, worst);
}

FUNCTION void carry_butterfly(IN_SHARED Complex* tile, GLOBAL const Complex* weights, GLOBAL Carry* boxes, u32 ticket,
                              u32 item, i32 addend, u32* worst) {
  const u32 word = ticket == TILES ? 0 : 4 * ticket;
  // The last tile carries into the next row of the first.
  const bool is_last = ticket + 1 == TILES;
  GLOBAL Carry* next = boxes + ((ticket + 1) * HEIGHT + item + is_last);
  i64 sums[RADIX0][4];
  // The last two words decide the carry all but exactly. It is posted at once, and the last word keeps the difference.
  round_column(sums, tile, weights, word, item, 1, worst);
  UNROLL for (u32 i = 0; i < RADIX0; ++i) {
    const u32 row = item + i * SPAN(0), bits = digit_at(weights, row, word + 3).bits;
    const i64 last = sums[i][3] + (Carry)(sums[i][2] >> digit_at(weights, row, word + 2).bits);
    const Carry carry = max((Carry)(last >> bits) + (low_bits((i32)last, bits) < 0), EMPTY + 1);
    sums[i][3] -= (u32)carry << bits;
    POST(i == RADIX0 - 1 && is_last && row + 1 == HEIGHT ? boxes + TILES * HEIGHT : next + i * SPAN(0), carry);
  }
  round_column(sums, tile, weights, word, item, 0, worst);
  if (ticket == 0) return;

  Carry carries[RADIX0];
  take(carries, boxes + (ticket * HEIGHT + item), RADIX0, SPAN(0));
  if (ticket == TILES && item == 0) carries[0] += addend;
  UNROLL for (u32 line = 0; line < 2; ++line) {
    Complex v[RADIX0];
    UNROLL for (u32 i = 0; i < RADIX0; ++i) {
      double weighted[2];
      UNROLL for (u32 k = 2 * line; k < 2 * line + 2; ++k) {
        const Digit digit = digit_at(weights, item + i * SPAN(0), word + k);
        const i64 sum = sums[i][k] + carries[i];
        const i32 value = k == 3 ? (i32)sum : low_bits((i32)sum, digit.bits);
        carries[i] = (Carry)(sum >> digit.bits) + (value < 0);
        weighted[k % 2] = value * digit.weight;
      }
      v[i] = COMPLEX(weighted[0], weighted[1]);
    }
    dft(v, RADIX0);
    write_tile(v, tile, 0, line, item);
  }
}
#endif

KERNEL quern(Arguments arguments, GLOBAL Complex* data, GLOBAL i32* words, GLOBAL const Complex* roots,
             GLOBAL const Complex* weights, GLOBAL Carry* boxes, GLOBAL Counters* counters) {
  DECLARE_TILE;
#if TASK == CARRY
  const u32 ticket = draw_ticket(tile, counters), tile_index = ticket == TILES ? 0 : ticket;
  AWAIT_KERNEL_AHEAD;
  const u32 worst_so_far = counters->worst_error;
  enter(tile, data, roots, tile_index);
  if (WHEN == 0) look_ahead(data, ticket);
  inner_stages(tile, roots, true);
  if (WHEN == 1) look_ahead(data, ticket);
  // The first tile must have been read before it is written.
  Carry was_read = 0;
  if (THREAD == 0 && ticket == 0) POST(boxes, was_read);
  if (THREAD == 0 && ticket == TILES) take(&was_read, boxes, 1, 1);
  u32 worst = 0;
  FOR_EACH_ITEM(item, BUTTERFLIES(0)) carry_butterfly(tile, weights, boxes, ticket, item, arguments.addend, &worst);
  if (worst > worst_so_far) ATOMIC_MAX(&counters->worst_error, worst);
  if (WHEN == 2) look_ahead(data, ticket);
  inner_stages(tile, roots, false);
  if (ticket != 0) leave(tile, data, roots, tile_index);
#else
  AWAIT_KERNEL_AHEAD;
#if TASK == READ
  enter(tile, data, roots, BLOCK);
  inner_stages(tile, roots, true);
#endif
  FOR_EACH_ITEM(item, 2 * BUTTERFLIES(0)) {
    Complex v[RADIX0];
    if (TASK == READ) read_tile(v, tile, 0, item % 2, item / 2), inverse_dft(v, RADIX0);
    UNROLL for (u32 i = 0; i < RADIX0; ++i) {
      const u32 row = item / 2 + i * SPAN(0), word = 4 * BLOCK + item % 2 * 2;
      const Digit even = digit_at(weights, row, word), odd = digit_at(weights, row, word + 1);
      GLOBAL i32* pair = words + (row * (4 * TILES) + word);
      if (TASK == LOAD) v[i] = COMPLEX(pair[0] * even.weight, pair[1] * odd.weight);
      if (TASK == READ) pair[0] = LOW_WORD(fma(v[i].x * (1.0 / HEIGHT), even.inverse, ROUNDER));
      if (TASK == READ) pair[1] = LOW_WORD(fma(v[i].y * (1.0 / HEIGHT), odd.inverse, ROUNDER));
    }
    if (TASK == LOAD) dft(v, RADIX0), write_tile(v, tile, 0, item % 2, item / 2);
  }
#if TASK == LOAD
  inner_stages(tile, roots, false);
  leave(tile, data, roots, BLOCK);
  // Going back after an error starts with a load, and the error may have been in the mailboxes.
  FOR_EACH_ITEM(row, HEIGHT) boxes[BLOCK * HEIGHT + row] = boxes[(BLOCK + 1) * HEIGHT + row] = EMPTY;
  if (BLOCK == 0 && THREAD == 0) counters->next_ticket = 0;
#endif
#endif
}
