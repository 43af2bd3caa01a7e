// bcrypt's key schedule. A thread keeps its P-array in registers and its S-boxes in shared memory, where eight threads
// of a warp take 32 KiB. Entry i of their 32 boxes is one row of 128 bytes, so each box has a bank to itself.

#if __CUDA_ARCH__ >= 610
FUNCTION u32 offset_of(u32 x, u32 box, u32 base) {  // one instruction, on the path that each round waits for
  u32 offset;
  asm("dp4a.u32.u32 %0, %1, %2, %3;" : "=r"(offset) : "r"(x), "r"(128u << (24 - 8 * box)), "r"(base));
  return offset;
}
#else
FUNCTION u32 offset_of(u32 x, u32 box, u32 base) { return ((box == 3 ? x << 7 : x >> (17 - 8 * box)) & 0x7f80) | base; }
#endif

#define ENTRY(offset, box) (*(IN_SHARED u32*)((IN_SHARED u8*)boxes + (offset) + 4 * (box)))
#define LOOK_UP(x, box) ENTRY(offset_of(x, box, base), box)
#define ENCRYPT(l, r) \
  l ^= p[0]; \
  _Pragma("unroll") for (u32 round = 1; round <= 17; ++round) { \
    const u32 next = r ^ p[round] ^ (round == 17 ? 0 : ((LOOK_UP(l, 0) + LOOK_UP(l, 1)) ^ LOOK_UP(l, 2)) + LOOK_UP(l, 3)); \
    r = l; \
    l = next; \
  }

NATIVE_KERNEL {
#ifdef __CUDA_ARCH__
  extern __shared__ u32 boxes[];
#else
  SHARED u32 boxes[8192];
#endif
  COUNT_ROWS;
  const u32 warp = THREAD / 32, lane = THREAD % 32, own = lane * ((THREADS + 31) / 32) + warp;
  if (lane >= 8 || own >= ROWS) return;
  const u32 row = FIRST_ROW + own, base = 32768 * warp + 16 * lane;
  const u32 first = a.job[0], end = first + a.job[1];
  GLOBAL const u32* input = table0 + 23 * (u64)row;
  GLOBAL u32* saved = scratch + 1044 * (u64)row;
  GLOBAL const u32* from = first == 0 ? table5 : saved;

  u32 p[18];
#pragma unroll
  for (u32 i = 0; i < 18; ++i) p[i] = from[2 + i];
#pragma unroll 8
  for (u32 i = 0; i < 1024; i += 4) {
    const uint4 words = *(GLOBAL const uint4*)(from + 20 + i);
    const u32 at = base + 128 * (i % 256) + 4 * (i / 256);
    ENTRY(at, 0) = words.x, ENTRY(at + 128, 0) = words.y, ENTRY(at + 256, 0) = words.z, ENTRY(at + 384, 0) = words.w;
  }

  // Expansion 0 has the key and the salt. After it, the odd ones have the key, and the even ones the salt as their key.
  if (first == 0) p[0] ^= input[22];
#pragma unroll 1
  for (u32 expansion = first == 0 ? 0 : 2 * first - 1; expansion < 2 * end - 1; ++expansion) {
    u32 salt[4], l = 0, r = 0;
#pragma unroll
    for (u32 i = 0; i < 4; ++i) salt[i] = expansion == 0 ? input[18 + i] : 0;
#pragma unroll
    for (u32 i = 0; i < 18; ++i) p[i] ^= input[expansion == 0 || expansion % 2 != 0 ? i : 18 + i % 4];
#pragma unroll
    for (u32 i = 0; i < 18; i += 2) {
      l ^= salt[i % 4], r ^= salt[i % 4 + 1];
      ENCRYPT(l, r)
      p[i] = l, p[i + 1] = r;
    }
#pragma unroll 1
    for (u32 box = 0; box < 4; ++box) {
#pragma unroll 1
      for (u32 at = base + 4 * box; at < base + 32768; at += 512) {
#pragma unroll
        for (u32 i = 0; i < 4; i += 2) {
          l ^= salt[2 - i], r ^= salt[3 - i];
          ENCRYPT(l, r)
          ENTRY(at + 128 * i, 0) = l, ENTRY(at + 128 * i + 128, 0) = r;
        }
      }
    }
  }

  if (end == a.job[2]) {
#pragma unroll 1
    for (u32 i = 0; i < 6; i += 2) {
      u32 l = table5[1044 + i], r = table5[1045 + i];
#pragma unroll 1
      for (u32 k = 0; k < 64; ++k) { ENCRYPT(l, r) }
      state[6 * (u64)row + i] = l, state[6 * (u64)row + i + 1] = r;
    }
    return;
  }
#pragma unroll
  for (u32 i = 0; i < 18; ++i) saved[2 + i] = p[i];
#pragma unroll 4
  for (u32 i = 0; i < 1024; i += 4) {
    const u32 at = base + 128 * (i % 256) + 4 * (i / 256);
    *(GLOBAL uint4*)(saved + 20 + i) = UINT4(ENTRY(at, 0), ENTRY(at + 128, 0), ENTRY(at + 256, 0), ENTRY(at + 384, 0));
  }
}
