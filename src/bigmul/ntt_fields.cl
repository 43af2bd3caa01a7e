// The two fields of the integer transform: the integers modulo M61 = 2^61 - 1 and modulo M31 = 2^31 - 1. Both have the
// same operations. A number is not always reduced:
//
//            modulo M61                         modulo M31
//   wide     at most 8 M61                      any
//   narrow   at most M61 + 2^40                 any
//   factor   at most M61                        at most M31, and not doubled
//
// Modulo M31 every other number is held doubled, so that a sum which needs reducing is one that carries.

#define M61 ((u64)0x1ffffffffffffffful)
#define M31 0x7fffffffu

typedef u64 Real_61;
typedef u32 Real_31;
typedef uint2 Point_31;
#ifdef __OPENCL_VERSION__
typedef ulong2 Point_61;
#define POINT_61(x, y) ((ulong2)(x, y))
#define POINT_31(x, y) ((uint2)(x, y))
#else
typedef ulonglong2 Point_61;
#define POINT_61 make_ulonglong2
#define POINT_31 make_uint2
#endif
typedef Point_61 Cell;

// Products modulo M61 are made of those of 32-bit words. That of two high words stands for 2^64, which is 8, so it
// joins that of the low words. The mixed products come next, and each of their carries stands for 2^96, or 8 * 2^32.
//
//   dot_61      x w + y v, of wide x and y and factors w and v
//   times_61    x w, likewise
//   product_61  x y, where x is at most a little over 3 M61 and y is narrow
//
// All results are narrow. NVIDIA's compiler does not find the carry flag by itself.
#if IS_NVIDIA
#define BEGIN_PRODUCT                                                          \
  "{.reg .u32 x0, x1, w0, w1, y0, y1, v0, v1, a, b, c, d, e; .reg .u64 t, u;" \
  ".reg .pred p, q; mov.b64 {x0, x1}, %1; mov.b64 {w0, w1}, %2; mul.lo.u32 a, x0, w0; mul.hi.u32 b, x0, w0;"
#define ADD_LOW(x, w, carries) \
  "mad.lo.cc.u32 a," x "," w ",a; madc.hi.cc.u32 b," x "," w ",b; addc.u32 c," carries ",0;"
#define ADD_MIXED(x, w) "mad.lo.cc.u32 b," x "," w ",b; madc.hi.cc.u32 c," x "," w ",c;"
#define CARRY_TO(flag) "addc.u32 d, 0, 0; setp.ne.u32 " flag ", d, 0;"
#define END_PRODUCT(carries) \
  "mov.b64 t, {b, c}; shr.u64 t, t, 29; and.b32 b, b, 0x1fffffff;" carries "mov.b64 u, {a, b}; add.u64 %0, u, t;}"

FUNCTION u64 dot_61(u64 x, u64 w, u64 y, u64 v) {
  u64 result;
  asm(BEGIN_PRODUCT "mov.b64 {y0, y1}, %3; mov.b64 {v0, v1}, %4;"
      "shl.b32 d, w1, 3; shl.b32 e, v1, 3;"
      ADD_LOW("y0", "v0", "0") ADD_LOW("x1", "d", "c") ADD_LOW("y1", "e", "c")
      ADD_MIXED("x0", "w1") ADD_MIXED("y0", "v1")
      ADD_MIXED("x1", "w0") CARRY_TO("p") ADD_MIXED("y1", "v0") CARRY_TO("q")
      END_PRODUCT("@p add.u32 b, b, 8; @q add.u32 b, b, 8;")
      : "=l"(result) : "l"(x), "l"(w), "l"(y), "l"(v));
  return result;
}
FUNCTION u64 times_61(u64 x, u64 w) {
  u64 result;
  asm(BEGIN_PRODUCT "shl.b32 d, w1, 3;" ADD_LOW("x1", "d", "0")
      ADD_MIXED("x0", "w1") ADD_MIXED("x1", "w0") CARRY_TO("p")
      END_PRODUCT("@p add.u32 b, b, 8;")
      : "=l"(result) : "l"(x), "l"(w));
  return result;
}
FUNCTION u64 product_61(u64 x, u64 y) {
  u64 result;
  asm(BEGIN_PRODUCT "shl.b32 d, x1, 1; shl.b32 e, w1, 2;" ADD_LOW("d", "e", "0")
      ADD_MIXED("x0", "w1") ADD_MIXED("x1", "w0") END_PRODUCT("")
      : "=l"(result) : "l"(x), "l"(y));
  return result;
}

// The low and the high word of x w + y v, and of x.
FUNCTION Point_31 words_of_dot(u32 x, u32 w, u32 y, u32 v) {
  u32 low, high;
  asm("{.reg .u32 a, b; mul.lo.u32 a, %2, %3; mul.hi.u32 b, %2, %3; mad.lo.cc.u32 a, %4, %5, a;"
      "madc.hi.u32 %1, %4, %5, b; mov.b32 %0, a;}"
      : "=r"(low), "=r"(high) : "r"(x), "r"(w), "r"(y), "r"(v));
  return POINT_31(low, high);
}
FUNCTION Point_31 words_of(u64 x) {
  u32 low, high;
  asm("mov.b64 {%0, %1}, %2;" : "=r"(low), "=r"(high) : "l"(x));
  return POINT_31(low, high);
}

// Two instructions each. The sum of a, ~b and 1 carries unless a - b borrows.
FUNCTION u32 add_31(u32 a, u32 b) {
  asm("{.reg .u32 d; .reg .pred p; add.cc.u32 %0, %0, %1;" CARRY_TO("p") "@p add.u32 %0, %0, 2;}" : "+r"(a) : "r"(b));
  return a;
}
FUNCTION u32 sub_31(u32 a, u32 b) {
  asm("{.reg .u32 d, e; .reg .pred p; not.b32 e, %1; add.cc.u32 d, 0xffffffff, 1; addc.cc.u32 %0, %0, e;" CARRY_TO("p")
      "@!p sub.u32 %0, %0, 2;}" : "+r"(a) : "r"(b));
  return a;
}

FUNCTION Point_61 fetch_61(GLOBAL const Point_61* from) {
  u64 x, y;
  asm volatile("ld.global" UNCACHED ".v2.u64 {%0, %1}, [%2];" : "=l"(x), "=l"(y) : "l"(from));
  return POINT_61(x, y);
}
FUNCTION Point_31 fetch_31(GLOBAL const Point_31* from) {
  u32 x, y;
  asm volatile("ld.global" UNCACHED ".v2.u32 {%0, %1}, [%2];" : "=r"(x), "=r"(y) : "l"(from));
  return POINT_31(x, y);
}
FUNCTION void put_61(GLOBAL Point_61* to, Point_61 a) {
  asm volatile("st.global" UNCACHED ".v2.u64 [%0], {%1, %2};" ::"l"(to), "l"(a.x), "l"(a.y));
}
FUNCTION void put_31(GLOBAL Point_31* to, Point_31 a) {
  asm volatile("st.global" UNCACHED ".v2.u32 [%0], {%1, %2};" ::"l"(to), "r"(a.x), "r"(a.y));
}
#else
FUNCTION u32 high_of(u64 x) { return (u32)(x >> 32); }
FUNCTION Point_31 words_of(u64 x) { return POINT_31((u32)x, high_of(x)); }
FUNCTION Point_31 words_of_dot(u32 x, u32 w, u32 y, u32 v) { return words_of((u64)x * w + (u64)y * v); }

FUNCTION u64 add_product(u64 sum, u32 a, u32 b, u32* carries) {
  const u64 total = sum + (u64)a * b;
  *carries += total < sum;
  return total;
}

FUNCTION u64 end_product(u64 low, u32 low_carries, u64 x, u64 w, u64 y, u64 v) {
  u32 carries = 0;
  u64 mixed = ((u64)low_carries << 32 | high_of(low)) + (u64)(u32)x * high_of(w) + (u64)(u32)y * high_of(v);
  mixed = add_product(add_product(mixed, high_of(x), w, &carries), high_of(y), v, &carries);
  return ((u64)(((u32)mixed & 0x1fffffff) + 8 * carries) << 32 | (u32)low) + (mixed >> 29);
}

FUNCTION u64 dot_61(u64 x, u64 w, u64 y, u64 v) {
  u32 carries = 0;
  u64 low = add_product((u64)(u32)x * (u32)w, high_of(x), 8 * high_of(w), &carries);
  low = add_product(add_product(low, y, v, &carries), high_of(y), 8 * high_of(v), &carries);
  return end_product(low, carries, x, w, y, v);
}
FUNCTION u64 times_61(u64 x, u64 w) { return dot_61(x, w, 0, 0); }
FUNCTION u64 product_61(u64 x, u64 y) {
  u32 carries = 0;
  const u64 low = add_product((u64)(u32)x * (u32)y, 2 * high_of(x), 4 * high_of(y), &carries);
  return end_product(low, carries, x, y, 0, 0);
}

FUNCTION u32 add_31(u32 a, u32 b) { return a + b + (a + b < a ? 2 : 0); }
FUNCTION u32 sub_31(u32 a, u32 b) { return a - b - (a < b ? 2 : 0); }

FUNCTION Point_61 fetch_61(GLOBAL const Point_61* from) { return *from; }
FUNCTION Point_31 fetch_31(GLOBAL const Point_31* from) { return *from; }
FUNCTION void put_61(GLOBAL Point_61* to, Point_61 a) { *to = a; }
FUNCTION void put_31(GLOBAL Point_31* to, Point_31 a) { *to = a; }
#endif

// Of narrow numbers. The sum and the difference are at most a little over 2 and 3 M61.
FUNCTION u64 add_61(u64 a, u64 b) { return a + b; }
FUNCTION u64 sub_61(u64 a, u64 b) { return a - b + 2 * M61; }

// Wide to wide, wide to narrow, and narrow to factor.
FUNCTION u64 negated_61(u64 x) { return 8 * M61 - x; }
FUNCTION u32 negated_31(u32 x) { return 2 * M31 - x; }
FUNCTION u64 narrow_61(u64 x) { return (x & M61) + (x >> 61); }
FUNCTION u32 narrow_31(u32 x) { return x; }
FUNCTION u64 factor_61(u64 x) { return narrow_61(x); }
FUNCTION u32 factor_31(u32 x) { return x >> 1; }

// Wide to narrow.
FUNCTION u64 over_root_of_two_61(u64 x) { return (u64)(words_of(x).x & M31) * (1 << 30) + (x >> 31); }
FUNCTION u32 over_root_of_two_31(u32 x) { return (x << 15) + 2 * (x >> 17); }

FUNCTION u32 dot_31(u32 x, u32 w, u32 y, u32 v) {
  const Point_31 words = words_of_dot(x, w, y, v);
  return add_31(add_31(words.y, words.y), words.x);
}
FUNCTION u32 times_31(u32 x, u32 w) {
  const Point_31 words = words_of((u64)x * w);
  return add_31(words.x, 2 * words.y);
}
FUNCTION u32 product_31(u32 x, u32 y) { return times_31(x, factor_31(y)); }

#define ROLLED _Pragma("unroll 1")

// As FOR_EACH_ITEM, but a thread takes its items one after another, which spares registers and code.
#define FOR_EACH_IN_TURN(item, count)                          \
  ROLLED                                           \
  for (u32 first = 0; first < (count); first += BLOCK_THREADS) \
    for (u32 item = first + THREAD, once = (count) % BLOCK_THREADS == 0 || item < (count); once; once = 0)
