// A block takes one tile of a class's rows. It sieves them in shared memory, and then tries those that are left.
// Blocks are out of step with each other, so the sieve's logic runs beside the products of others.
// kernel_source.cpp defines the constants, of which a special kernel has more.

// See TileKernel::arguments.
typedef struct {
  u32 exponent, bits, squarings;
  u32 k[3], k_class, edge;
  u32 first_class, tiles, last_rows;
  u32 patterns, spread_primes, primes;
  u32 mask, probe;
} Arguments;

#define TILE_ROWS (32 * TILE_WORDS)

typedef struct {
  u32 k0;
  u64 k12;
  u32 rows;
} Tile;

FUNCTION Tile own_tile(Arguments a, GLOBAL const u32* classes) {
  const u32 index = BLOCK % a.tiles;
  const u32 offset = (classes[a.first_class + BLOCK / a.tiles] + WHEEL - a.k_class) % WHEEL;
  const u64 sum = (u64)index * TILE_ROWS * WHEEL + offset + a.k[0];
  Tile tile;
  tile.k0 = (u32)sum;
  tile.k12 = ((u64)a.k[2] << 32 | a.k[1]) + (sum >> 32);
  tile.rows = index + 1 < a.tiles ? TILE_ROWS : a.last_rows - (offset >= a.edge ? 1 : 0);
  return tile;
}

FUNCTION u32 first_in(Tile tile, uint4 entry) {
  return first_multiple(tile.k0, tile.k12, entry.x, entry.y, entry.z, entry.w);
}

// Sets every word. Rows beyond the end count as struck.
FUNCTION void strike_patterns(IN_SHARED u32* struck, Tile tile, u32 patterns, GLOBAL const uint4* primes) {
  const u32 small[PATTERN_PRIMES] = {13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61};
  u32 next[PATTERN_PRIMES];
  UNROLL
  for (u32 i = 0; i < PATTERN_PRIMES; ++i)
    next[i] = patterns == 0 ? 0 : (first_in(tile, primes[i]) + (small[i] * BLOCK_THREADS - THREAD) * 32) % small[i];
  ROLLED
  for (u32 word = THREAD; 32 * word < tile.rows; word += BLOCK_THREADS) {
    u32 bits = 0;
    UNROLL
    for (u32 i = 0; i < PATTERN_PRIMES; ++i) {
      const u32 prime = small[i], pattern = (u32)((u64)1 << prime | (u64)1 << (prime < 16 ? 2 * prime : 0) | 1);
      bits |= (u32)((u64)pattern << next[i]);
      next[i] -= 32 * BLOCK_THREADS % prime;
      next[i] = min(next[i], next[i] + prime);
    }
    const u32 left = tile.rows - 32 * word;
    struck[word] = (patterns == 0 ? 0 : bits) | (left < 32 ? 0xffffffffu << left : 0);
  }
}

// 32 threads share a prime. Each then steps by whole words, and keeps its bit.
FUNCTION void strike_spread(IN_SHARED u32* struck, Tile tile, u32 first, u32 end, GLOBAL const uint4* primes) {
  const u32 words = (tile.rows + 31) / 32;
  ROLLED
  for (u32 i = first + THREAD / 32; i < end; i += BLOCK_THREADS / 32) {
    const uint4 entry = primes[i];
    const u32 row = first_in(tile, entry) + THREAD % 32 * entry.x, bit = 1u << row % 32;
    ROLLED
    for (u32 word = row / 32; word < words; word += entry.x) ATOMIC_OR(struck + word, bit);
  }
}

// Each entry is fetched a turn ahead. The table has room for that.
FUNCTION void strike_singly(IN_SHARED u32* struck, Tile tile, u32 first, u32 end, GLOBAL const uint4* primes) {
  uint4 ahead = primes[first + THREAD];
  ROLLED
  for (u32 i = first + THREAD; i < end; i += BLOCK_THREADS) {
    const uint4 entry = ahead;
    ahead = primes[i + BLOCK_THREADS];
    ROLLED
    for (u32 row = first_in(tile, entry); row < tile.rows; row += entry.x) ATOMIC_OR(struck + row / 32, 1u << row % 32);
  }
}

// A thread takes another word of the tile whenever its own has no rows left, so the threads of a warp stay busy.
typedef struct {
  u32 start, bits;
} Piece;

// Says whether the warp goes on. An empty piece only costs its thread a turn: after a loop here, NVIDIA's warps would
// fall apart.
FUNCTION bool refill(Piece* piece, IN_SHARED const u32* struck, IN_SHARED u32* taken, u32 rows) {
  if (piece->bits == 0) {
    piece->start = ATOMIC_ADD(taken, 1) * 32;
    if (piece->start < rows) piece->bits = ~struck[piece->start / 32];
  }
  return any_in_warp(piece->start < rows);
}

FUNCTION u32 take_row(Piece* piece) {
  const u32 bit = HIGHEST_BIT(piece->bits);
  piece->bits ^= 1u << bit;
  return piece->start + bit;
}

// `found` has the count of reports, the count of rows, and then three words a report.
FUNCTION void report(Arguments a, GLOBAL u32* found, u32 row, u32 residue) {
  if (((residue ^ 1) & a.mask) != 0 && residue != a.probe) return;
  const u32 slot = ATOMIC_ADD(found, 1);
  if (slot >= MAX_REPORTS) return;
  found[2 + 3 * slot] = BLOCK;
  found[3 + 3 * slot] = row;
  found[4 + 3 * slot] = residue;
}

KERNEL quern(Arguments a, GLOBAL const uint4* primes, GLOBAL const u32* classes, GLOBAL u32* found) {
  SHARED u32 struck[TILE_WORDS];
  SHARED u32 taken;
  const Tile tile = own_tile(a, classes);
  if (THREAD == 0) taken = 0;
  strike_patterns(struck, tile, a.patterns, primes);
  BARRIER;
  strike_spread(struck, tile, a.patterns, a.spread_primes, primes);
  strike_singly(struck, tile, a.spread_primes, a.primes, primes);
  BARRIER;

  const u64 twice = 2 * (u64)EXPONENT, k_low = tile.k12 << 32 | tile.k0;
  const u64 first_low = k_low * twice + 1, first_high = MUL_HIGH64(k_low, twice) + (tile.k12 >> 32) * twice;
#if IS_FP64
  const Radix radix = radix_for(BITS);
  const PairRows rows = pair_rows(first_low, first_high, twice * WHEEL, radix);
#define RESIDUE_AT(row) fp64_residue(pair_candidate(rows, row, radix), radix, EXPONENT, SQUARINGS)
#else
  const LimbRows rows = limb_rows(first_low, first_high, twice * WHEEL);
#define RESIDUE_AT(row) integer_residue(limb_candidate(rows, row), BITS, EXPONENT, SQUARINGS)
#endif
  Piece piece = {0, 0};
  while (refill(&piece, struck, &taken, tile.rows)) {
    if (piece.bits == 0) continue;
    const u32 row = take_row(&piece);
    report(a, found, row, RESIDUE_AT(row));
  }
  if (THREAD == 0) ATOMIC_ADD(found + 1, tile.rows);
}
