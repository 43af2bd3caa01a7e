// Argon2's memory filling. A block of 32 threads takes one lane of one hash. Each thread has four of a block's 128
// words, the arguments of one G, and they pass through shared memory from one step of the permutation to the next.

typedef struct {
  u64 a, b, c, d;
} Quad;

FUNCTION Quad xor_quads(Quad x, Quad y) {
  x.a ^= y.a, x.b ^= y.b, x.c ^= y.c, x.d ^= y.d;
  return x;
}

FUNCTION u64 blamka(u64 x, u64 y) { return x + y + 2 * ((u64)(u32)x * (u32)y); }
FUNCTION u64 rotr64(u64 x, u32 n) { return x >> n | x << (64 - n); }

FUNCTION Quad mix(Quad v) {
  v.a = blamka(v.a, v.b), v.d = rotr64(v.d ^ v.a, 32);
  v.c = blamka(v.c, v.d), v.b = rotr64(v.b ^ v.c, 24);
  v.a = blamka(v.a, v.b), v.d = rotr64(v.d ^ v.a, 16);
  v.c = blamka(v.c, v.d), v.b = rotr64(v.b ^ v.c, 63);
  return v;
}

// Where a thread's k-th word is in each step: along rows, their diagonals, columns, and theirs. The XOR spreads each
// half warp over all the banks, in all four.
FUNCTION u32 place_of(u32 thread, u32 step, u32 k) {
  const u32 j = 4 * k + (thread + step % 2 * k) % 4;
  const u32 row = step < 2 ? thread / 4 : j / 2, column = step < 2 ? j : thread / 4 * 2 + j % 2;
  return 16 * row + (column ^ ((row & 1) << 3 | (row & 2) << 1));
}

#define WORD(step, k) (*(IN_SHARED u64*)((IN_SHARED u8*)words + places[step][k]))

// The permutation of `v`, XORed with `kept`, in the order of the first step. All threads get its first word, in
// addresses[128], as early as can be: the next block's load waits for that.
#define COMPRESS(v, kept) \
  _Pragma("unroll") for (u32 step = 0; step < 4; ++step) { \
    v = mix(v); \
    if (step == 3 && THREAD == 0) addresses[128] = v.a ^ kept.a; \
    if (step % 2 != 0) WORD(step, 0) = v.a; \
    WORD(step, 1) = v.b, WORD(step, 2) = v.c, WORD(step, 3) = v.d; \
    SYNC; \
    const u32 then = (step + 1) % 4; \
    if (step % 2 != 0) v.a = WORD(then, 0); \
    v.b = WORD(then, 1), v.c = WORD(then, 2), v.d = WORD(then, 3); \
  } \
  v = xor_quads(v, kept);

// In memory, each thread has two pieces of 16 bytes, so that the threads' loads lie side by side.
FUNCTION Quad load_block(GLOBAL const u64x2* lane, u64 block) {
  const u64x2 first = lane[64 * block], second = lane[64 * block + 32];
  const Quad v = {first.x, first.y, second.x, second.y};
  return v;
}

FUNCTION void store_block(GLOBAL u64x2* lane, u64 block, Quad v) {
  lane[64 * block] = U64X2(v.a, v.b);
  lane[64 * block + 32] = U64X2(v.c, v.d);
}

// The block that the i-th of a segment refers to, counted from the hash's first.
FUNCTION u32 reference_of(u64 random, u32 i, u32 finished, u32 oldest, u32 length, u32 lane, u32 lanes) {
  const u32 other = finished == 0 ? lane : (u32)(random >> 32) % lanes;
  const u32 choices = other == lane ? finished + i - 1 : finished - (i == 0);
  const u32 chosen = oldest + choices - 1 - MUL_HIGH32(choices, MUL_HIGH32((u32)random, (u32)random));
  return other * length + min(chosen, chosen - length);
}

#define LOAD_REFERENCE(i, word) load_block(memory, \
  lanes == 1 ? reference_of(addresses[word], i, finished, oldest, length, 0, 1) \
             : reference_of(addresses[word], i, finished, oldest, length, lane, lanes))

NATIVE_KERNEL {
  SHARED u64 words[128], addresses[129];
  COUNT_ROWS;
  const u32 length = a.job[2], passes = a.job[3], lanes = a.job[4], type = a.job[5], version = a.job[6];
  const u32 row = BLOCK, lane = row % lanes, segment = length / 4, end = a.job[0] + a.job[1];
  const u32 own = THREAD / 4 * 16 + THREAD % 4;
  GLOBAL u64x2* const memory = (GLOBAL u64x2*)scratch + (u64)(row - lane) * length * 64 + THREAD;
  const u64 start = (u64)lane * length;
  u32 places[4][4];
#pragma unroll
  for (u32 k = 0; k < 16; ++k) places[k / 4][k % 4] = IN_A_REGISTER(8 * place_of(THREAD, k / 4, k % 4));

  for (u32 k = 0; a.job[0] < 2 && k < 2; ++k) {
    GLOBAL const u64* input = (GLOBAL const u64*)table0 + 256 * (u64)row + 128 * k + own;
    const Quad v = {input[0], input[4], input[8], input[12]};
    store_block(memory, start + k, v);
  }
  u32 at = max(a.job[0], 2u);
  Quad block = load_block(memory, start + (at - 1) % length);

  // In runs that end with their segment, or with their block of addresses.
  while (at < end) {
    const u32 pass = at / length, slice = at % length / segment, first = at % length % segment;
    const u32 count = min(min(segment - first, 128 - first % 128), end - at);
    const bool is_independent = type == 1 || (type == 2 && pass == 0 && slice < 2);
    const u32 finished = pass == 0 ? slice * segment : length - segment, oldest = pass == 0 ? 0 : (slice + 1) % 4 * segment;
    Quad made = {THREAD == 0 ? pass : THREAD == 1 ? lane : THREAD == 2 ? slice : THREAD == 3 ? length * lanes : 0,
                 THREAD == 0 ? passes : THREAD == 1 ? type : THREAD == 2 ? first / 128 + 1 : 0, 0, 0};
#pragma unroll 1
    for (u32 k = 0; k < (is_independent ? 2 : 0); ++k) {
      const Quad kept = made;
      COMPRESS(made, kept)
    }
    SYNC;
    addresses[own] = made.a, addresses[own + 4] = made.b, addresses[own + 8] = made.c, addresses[own + 12] = made.d;
    if (THREAD == 0) addresses[128] = block.a;
    SYNC;

    // The next reference is loaded as soon as it is known.
    const bool keeps_old = pass != 0 && version != 16, waits_for_memory = a.rows < 2048;  // more warps hide the wait
    u64 here = start + slice * segment + first;
    Quad old = {0, 0, 0, 0}, reference = LOAD_REFERENCE(first, is_independent ? first % 128 : 128);
    if (keeps_old) old = load_block(memory, here);
#pragma unroll 1
    for (u32 next = first + 1; next <= first + count; ++next, ++here) {
      block = xor_quads(block, reference);
      const Quad kept = xor_quads(block, old);
      const bool has_next = next < first + count;
      if (has_next && is_independent) reference = LOAD_REFERENCE(next, next % 128);
      COMPRESS(block, kept)
      if (has_next && !is_independent) reference = LOAD_REFERENCE(next, 128);
      if (has_next && keeps_old) old = load_block(memory, here + 1);
      store_block(memory, here, block);
      if (keeps_old && waits_for_memory && next + 4 < segment) PREFETCH(memory + 64 * (here + 4) + THREAD);
    }
    at += count;
  }
  GLOBAL u64* result = (GLOBAL u64*)state + 128 * (u64)row + own;
  result[0] = block.a, result[4] = block.b, result[8] = block.c, result[12] = block.d;
}
