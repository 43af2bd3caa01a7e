// scrypt's ROMix, one hash a thread. Memory holds few of them, so they are dealt to the warps in turn, and each of a
// multiprocessor's schedulers has some. A step is one BlockMix, which loads each chunk while it mixes the one before.

NATIVE_KERNEL {
  COUNT_ROWS;
  const u32 own = THREAD % 32 * (THREADS / 32) + THREAD / 32;
  if (own >= ROWS) return;
  const u32 n = a.job[2], r = a.job[3], parts = a.job[4], last = 8 * r - 4;
  const u64 row = FIRST_ROW + own, size = 8 * r;
  GLOBAL uint4* const memory = (GLOBAL uint4*)scratch + row * (n + 2) * size;

#pragma unroll 1
  for (u32 step = a.job[0]; step < a.job[0] + a.job[1]; ++step) {
    const u32 i = step & (2 * n - 1);
    const bool reads = i >= n;
    if (i == 0)
      for (u32 k = 0; k < size; ++k) memory[k] = ((GLOBAL const uint4*)table0)[(row * parts + step / (2 * n)) * size + k];
    GLOBAL const uint4* const in = memory + (reads ? n + i % 2 : i) * size;
    GLOBAL uint4* const to = i + 1 == 2 * n ? (GLOBAL uint4*)state + (row * parts + step / (2 * n)) * size
                                            : memory + (reads ? n + 1 - i % 2 : i + 1) * size;
    uint4 x[4], next[4], other[4];
    EACH(k, 4) x[k] = in[last + k], next[k] = in[k], other[k] = UINT4(0, 0, 0, 0);
    GLOBAL const uint4* const old = memory + (x[0].x & (n - 1)) * size;
    if (reads) {
      uint4 end[4];
      EACH(k, 4) end[k] = old[last + k], other[k] = old[k];
      for (u32 k = 4; k < min(last, 64u); k += 4) PREFETCH(old + k);
      EACH(k, 4) x[k] = xor4(x[k], end[k]);
    }
#pragma unroll 1
    for (u32 chunk = 0; chunk < 2 * r; ++chunk) {
      const u32 ahead = min(4 * chunk + 4, last);
      EACH(k, 4) x[k] = xor4(x[k], xor4(next[k], other[k])), next[k] = in[ahead + k];
      if (reads) EACH(k, 4) other[k] = old[ahead + k];
      salsa(x, 8);
      EACH(k, 4) to[4 * (chunk / 2 + chunk % 2 * r) + k] = x[k];
    }
  }
}
