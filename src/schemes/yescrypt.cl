// yescrypt's SMix. Four threads take one hash, with its S-boxes in shared memory. Each has a quarter of every chunk,
// which is one of pwxform's lanes. In CUDA a block takes as many hashes as fit, since warps of four threads would
// queue for the schedulers. See yescrypt.cpp for the layout.

FUNCTION uint4 pwxform_round(uint4 x, uint4 s0, uint4 s1) {
  const u64 first = (u64)x.x * x.y + ((u64)s0.y << 32 | s0.x), second = (u64)x.z * x.w + ((u64)s0.w << 32 | s0.z);
  return xor4(UINT4((u32)first, (u32)(first >> 32), (u32)second, (u32)(second >> 32)), s1);
}

#define BOX_ENTRY(box, word) (*(IN_SHARED uint4*)((IN_SHARED u8*)boxes + ((box) | ((word) & 0xff0))))

NATIVE_KERNEL {
#ifdef __CUDA_ARCH__
  extern __shared__ uint4 boxes[];
  const u32 own = THREAD % 32 / 4 * (THREADS / 32) + THREAD / 32;
#else
  SHARED uint4 boxes[768 + 8];
  const u32 own = 0;
#endif
  COUNT_ROWS;
  if (own >= ROWS) return;
  const u32 row = FIRST_ROW + own, quarter = THREAD % 4;
  IN_SHARED uint4 *const own_boxes = boxes + 768 * own, *const passed = boxes + 768 * ROWS + 8 * own;
  const u32 n = a.job[2], chunks = 2 * a.job[3], first = a.job[0], last = 4 * (chunks - 1);
  const u64 size = 4 * chunks;
  GLOBAL uint4* const saved = (GLOBAL uint4*)scratch + row * (768 + (n + 1) * size) + quarter;
  GLOBAL uint4* const memory = saved + 768;
  GLOBAL const uint4* const input = (GLOBAL const uint4*)table0 + row * size;

  if (first == 0 && quarter == 0) {
    uint4 x[4], y[4];
    EACH(k, 4) x[k] = input[k], y[k] = input[4 + k];
#pragma unroll 1
    for (u32 at = 0; at < 768; at += 4) {
      uint4 next[4];
      EACH(k, 4) own_boxes[at + k] = x[k], next[k] = xor4(x[k], y[k]), x[k] = y[k];
      salsa(next, 8);
      EACH(k, 4) y[k] = next[k];
    }
    EACH(k, 4) passed[k] = x[k], passed[4 + k] = y[k];
  }
#pragma unroll 4
  for (u32 at = 0; at < (first != 0 ? 768 : 0); at += 4) own_boxes[at + quarter] = saved[at];
  SYNC;
  for (u32 at = 0; first == 0 && at < size; at += 4) memory[at] = at < 8 ? passed[at + quarter] : input[at + quarter];
  uint4 x = memory[min(first, n) * size + last];
  SYNC;
  passed[quarter] = x;
  SYNC;

  u32 s2 = first * chunks % 3 * 4096, s1 = (s2 + 4096) % 12288, s0 = 12288 - s1 - s2;
  s0 += 12288 * own, s1 += 12288 * own, s2 += 12288 * own;
  u32 written = (first * chunks * 256 + 16 * quarter) & 0xff0;
#pragma unroll 1
  for (u32 step = first; step < first + a.job[1]; ++step) {
    u32 window = min(step, n) | 1;
    EACH(k, 5) window |= window >> (1 << k);
    window >>= 1;
    GLOBAL uint4* const old = memory + ((passed[0].x & window) + (step < n ? step - window - 1 : 0)) * size;
    GLOBAL const uint4* const in = memory + min(step, n) * size;
    GLOBAL uint4* const to = memory + min(step + 1, n) * size;
    uint4 next[2], other[2];
    EACH(k, 2) next[k] = in[4 * k], other[k] = UINT4(0, 0, 0, 0);
    if (step > 1) {
      const uint4 end = old[last];
      EACH(k, 2) other[k] = old[4 * k];
      for (u32 at = 8 + 3 * quarter; at < last - 4; at += 16) PREFETCH(old + at);
      x = xor4(x, end);
    }
#pragma unroll 1
    for (u32 pair = 0; pair <= last; pair += 8) {
      EACH(k, 2) {
        const u32 at = pair + 4 * k, ahead = min(at + 8, last);
        const uint4 mixed = xor4(next[k], other[k]);
        next[k] = in[ahead];
        if (step > 1) other[k] = old[ahead];
        if (step >= n) old[at] = mixed;
        x = xor4(x, mixed);
        EACH(round, 6) {
          x = pwxform_round(x, BOX_ENTRY(s0, x.x), BOX_ENTRY(s1, x.y));
          if (round != 0 && round != 5) boxes[(s2 + written) / 16 + 4 * (round - 1)] = x;
        }
        to[at] = x;
        const u32 filled = s2;
        s2 = s1, s1 = s0, s0 = filled, written = (written + 256) & 0xff0;
        SYNC;
      }
    }
    passed[4 + quarter] = x;
    SYNC;
    if (quarter == 0) {
      uint4 chunk[4];
      EACH(k, 4) chunk[k] = passed[4 + k];
      salsa(chunk, 2);
      EACH(k, 4) passed[k] = chunk[k];
    }
    SYNC;
    to[last] = x = passed[quarter];
  }

  const bool has_ended = first + a.job[1] == a.job[4];
#pragma unroll 4
  for (u32 at = 0; at < (has_ended ? 0 : 768); at += 4) saved[at] = own_boxes[at + quarter];
#pragma unroll 4
  for (u32 at = 0; at < (has_ended ? size : 0); at += 4) ((GLOBAL uint4*)state)[row * size + at + quarter] = memory[n * size + at];
}
