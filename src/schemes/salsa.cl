// Salsa20 on a chunk of 64 bytes, whose words are in the order that schemes/salsa.h describes.

FUNCTION uint4 xor4(uint4 x, uint4 y) { return UINT4(x.x ^ y.x, x.y ^ y.y, x.z ^ y.z, x.w ^ y.w); }
FUNCTION uint4 add4(uint4 x, uint4 y) { return UINT4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w); }
#define ROTL4(v, n) UINT4(ROTL32(v.x, n), ROTL32(v.y, n), ROTL32(v.z, n), ROTL32(v.w, n))
#define QUARTER(out, x, y, n) { const uint4 sum = add4(x, y); out = xor4(out, ROTL4(sum, n)); }

FUNCTION void salsa(uint4* chunk, u32 rounds) {
  uint4 a = chunk[0], b = chunk[1], c = chunk[2], d = chunk[3];
#pragma unroll
  for (u32 round = 0; round < rounds; ++round) {
    QUARTER(b, a, d, 7) QUARTER(c, b, a, 9) QUARTER(d, c, b, 13) QUARTER(a, d, c, 18)
    const uint4 turned = UINT4(b.w, b.x, b.y, b.z);
    b = UINT4(d.y, d.z, d.w, d.x), c = UINT4(c.z, c.w, c.x, c.y), d = turned;
  }
  chunk[0] = add4(chunk[0], a), chunk[1] = add4(chunk[1], b), chunk[2] = add4(chunk[2], c), chunk[3] = add4(chunk[3], d);
}

#define EACH(k, count) _Pragma("unroll") for (u32 k = 0; k < count; ++k)
